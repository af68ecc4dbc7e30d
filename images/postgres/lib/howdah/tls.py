"""TLS to the cluster's own pods."""

import ssl

from howdah.paths import TLS


def as_member() -> ssl.SSLContext:
    """Pods are reached by address, which no certificate names, so only the CA is verified."""
    context = ssl.create_default_context(cafile=TLS / "own-ca.crt")
    context.check_hostname = False
    context.load_cert_chain(TLS / "replication.crt", TLS / "replication.key")
    return context
