"""Aborts multipart uploads that were cut short. S3 keeps their parts, and charges for them, and lists them nowhere."""

import re
from typing import Any

from howdah.catalog import LOGICAL
from howdah.repository import STANZA, Repository

SYSTEM_CAS = "/etc/ssl/certs/ca-certificates.crt"
KEYS: dict[str, str] = {
    "aws_access_key_id": "PGBACKREST_REPO1_S3_KEY",
    "aws_secret_access_key": "PGBACKREST_REPO1_S3_KEY_SECRET",
    "aws_session_token": "PGBACKREST_REPO1_S3_TOKEN",
}


def _client(repository: Repository, host: str, bucket: str) -> Any:  # noqa: ANN401
    from botocore.config import Config
    from botocore.session import Session

    given = repository.environment()
    is_virtual = given["PGBACKREST_REPO1_S3_URI_STYLE"] == "host" and "." not in bucket
    style = "virtual" if is_virtual else "path"
    return Session().create_client(
        "s3",
        endpoint_url=f"https://{host}",
        region_name=given["PGBACKREST_REPO1_S3_REGION"],
        verify=given.get("PGBACKREST_REPO1_STORAGE_CA_FILE", SYSTEM_CAS),
        config=Config(s3={"addressing_style": style}, connect_timeout=10, read_timeout=30, proxies={}),
        **{name: given.get(variable) for name, variable in KEYS.items()},
    )


def abort_left_behind(repository: Repository, wal_before: str) -> None:
    """For when no backup runs. The archiver may be at work, but only on WAL from `wal_before` on."""
    if repository.described["options"]["repo1-type"] != "s3":
        return
    from botocore.exceptions import BotoCoreError, ClientError

    host, bucket, path = repository.location.split("/", 2)
    own = re.compile(rf"{re.escape(path)}/(backup/{STANZA}/|{LOGICAL}/|archive/{STANZA}/.*/(?P<wal>[0-9A-F]{{24}}))")
    try:
        s3 = _client(repository, host, bucket)
        for page in s3.get_paginator("list_multipart_uploads").paginate(Bucket=bucket, Prefix=f"{path}/"):
            for upload in page.get("Uploads", []):
                if (found := own.match(upload["Key"])) and (not found["wal"] or found["wal"] < wal_before):
                    s3.abort_multipart_upload(Bucket=bucket, Key=upload["Key"], UploadId=upload["UploadId"])
    except ClientError as error:
        said = f"{error.operation_name} was answered with {error.response['Error'].get('Code')}"
        raise repository.failure("RepositoryError", said) from None
    except BotoCoreError as error:
        raise repository.failure("Unreachable", str(error)) from None
