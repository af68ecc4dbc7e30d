"""Case 60: keys from a token service, of which this test has its own."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest

from howdah.web_identity import token_service
from support.repository import in_s3, user_secrets

GRANTED = """<Response xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Credentials>
<AccessKeyId>{AWS_ACCESS_KEY_ID}</AccessKeyId><SecretAccessKey>{AWS_SECRET_ACCESS_KEY}</SecretAccessKey>
<SessionToken>session-token</SessionToken></Credentials></Response>"""
REFUSED = "<ErrorResponse><Error><Code>{}</Code><Message>{}</Message></Error></ErrorResponse>"


@pytest.fixture
def service():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode())))
            if asked[-1]["WebIdentityToken"] != "good":
                status, body = 400, REFUSED.format("InvalidIdentityToken", "Incorrect token audience")
            elif int(asked[-1]["DurationSeconds"]) > 3600:
                status, body = 400, REFUSED.format("ValidationError", "It exceeds the role's MaxSessionDuration")
            else:
                status, body = 200, GRANTED.format(**user_secrets()["s3"])
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", asked=asked)
        server.shutdown()


def test_the_service_is_that_of_the_region():
    assert token_service("af-south-1") == "https://sts.af-south-1.amazonaws.com"
    assert token_service("cn-north-1") == "https://sts.cn-north-1.amazonaws.com.cn"


def test_a_token_is_traded_for_keys_once_and_a_refusal_is_quoted(new_cluster, service):
    repository = in_s3(s3={"region": "af-south-1", "auth": "webIdentity"})
    del repository["s3"]["credentialsSecret"]
    instance = new_cluster(repository).instance()
    identity = {"AWS_ROLE_ARN": "arn:aws:iam::1:role/backups", "AWS_WEB_IDENTITY_TOKEN_FILE": "/tmp/token"}
    instance.environment |= identity | {"AWS_ENDPOINT_URL_STS": service.url}
    repository_says = "from howdah.repository import Repository as R; print(R.named('main').environment())"

    instance.write("/tmp", {"token": "bad"})
    assert (
        b"refuses the pod's identity: Incorrect token audience"
        in instance.attempt("python3", "-c", repository_says).stderr
    )
    instance.write("/tmp", {"token": "good"})
    for _ in range(2):
        said = instance.run("python3", "-c", repository_says)
        assert "'PGBACKREST_REPO1_S3_TOKEN': 'session-token'" in said
        assert "'PGBACKREST_REPO1_S3_KEY_TYPE': 'shared'" in said
    assert [each["DurationSeconds"] for each in service.asked] == ["43200", "43200", "3600"]
