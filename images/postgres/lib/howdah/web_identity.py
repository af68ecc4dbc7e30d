"""Trades the pod's token for S3 keys at the region's token service. This pgBackRest knows only the global one."""

import os
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from xml.etree import ElementTree

from howdah.files import Json, read_json, write_json
from howdah.repository import Repository

HOUR = 3600
# The most that a role may allow, and what every role does.
SESSION_SECONDS: tuple[int, int] = (12 * HOUR, HOUR)
# Later regions refuse the keys that the global service gives.
FIRST_REGIONS: set[str] = {
    *("us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1"),
    *("eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3"),
    *("ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2"),
}
KEYS: dict[str, str] = {
    "repo1-s3-key": "AccessKeyId",
    "repo1-s3-key-secret": "SecretAccessKey",
    "repo1-s3-token": "SessionToken",
}


def token_service(region: str) -> str:
    domain = "amazonaws.com.cn" if region.startswith("cn-") else "amazonaws.com"
    return os.environ.get("AWS_ENDPOINT_URL_STS", f"https://sts.{region}.{domain}")


def _ask(url: str, seconds: int) -> ElementTree.Element:
    form = {
        "Action": "AssumeRoleWithWebIdentity",
        "Version": "2011-06-15",
        "RoleArn": os.environ["AWS_ROLE_ARN"],
        "RoleSessionName": "howdah",
        "DurationSeconds": seconds,
        "WebIdentityToken": Path(os.environ["AWS_WEB_IDENTITY_TOKEN_FILE"]).read_text().strip(),
    }
    try:
        with urllib.request.urlopen(url, urllib.parse.urlencode(form).encode(), timeout=8) as answer:
            return ElementTree.parse(answer).getroot()
    except urllib.error.HTTPError as refusal:
        return ElementTree.parse(refusal).getroot()


def _new_session(repository: Repository, region: str) -> Json:
    url = token_service(region)
    for seconds in SESSION_SECONDS:
        try:
            answer = _ask(url, seconds)
        except (OSError, ElementTree.ParseError) as error:
            raise repository.failure("Unreachable", f"the token service {url} is unreachable: {error}") from None
        keys = {option: answer.findtext(f".//{{*}}{tag}") for option, tag in KEYS.items()}
        if all(keys.values()):
            return {"keys": keys, "seconds": seconds, "began": time.time()}
        if answer.findtext(".//{*}Code") != "ValidationError":
            break
    said = answer.findtext(".//{*}Message")
    raise repository.failure("AccessDenied", f"the token service {url} refuses the pod's identity: {said}")


def credentials(repository: Repository, is_lengthy: bool) -> Json:
    """Options for pgBackRest. With none it asks the global service, or says that the pod has no identity."""
    if not {"AWS_ROLE_ARN", "AWS_WEB_IDENTITY_TOKEN_FILE"} <= os.environ.keys():
        return {}
    region, kept = repository.described["options"]["repo1-s3-region"], repository.home / "session.json"
    session = read_json(kept)
    if is_lengthy or not session or time.time() - session["began"] > HOUR / 2:
        session = _new_session(repository, region)
        write_json(kept, session)
    # Keys that are handed over cannot be renewed in the middle of a backup, as pgBackRest renews its own.
    if is_lengthy and session["seconds"] == HOUR and region in FIRST_REGIONS:
        return {}
    return {"repo1-s3-key-type": "shared", **session["keys"]}
