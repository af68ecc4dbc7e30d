ARG BASE=debian:trixie-slim
FROM ${BASE}

# Debian 13 ships 17. Another major version needs a base with an apt source that has it.
ARG PG_MAJOR=17

# lib/howdah/mends changes the internals of this series of Patroni.
RUN set -eu; \
    export DEBIAN_FRONTEND=noninteractive; \
    groupadd --gid 999 postgres; \
    useradd --uid 999 --gid 999 --home-dir /tmp --no-create-home --shell /bin/bash postgres; \
    mkdir -p /etc/postgresql-common; \
    echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf; \
    apt-get update; \
    apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-confold -o Dpkg::Options::=--force-unsafe-io \
      "postgresql-${PG_MAJOR}" "postgresql-${PG_MAJOR}-pgaudit" "postgresql-${PG_MAJOR}-pgvector" \
      'patroni=4.0.*' python3-psycopg2 python3-botocore pgbackrest pgbouncer ca-certificates libnss-wrapper tini \
      prometheus-postgres-exporter python3-prometheus-client etcd-server etcd-client python3-etcd keepalived; \
    localedef -i en_US -f UTF-8 en_US.UTF-8; \
    python3 -m compileall -q /usr/lib/python3/dist-packages/patroni; \
    find /usr/lib/python3/dist-packages/botocore/data -mindepth 1 -maxdepth 1 -type d ! -name s3 ! -name sts -exec rm -r {} +; \
    rm -rf /var/lib/apt/lists/* /var/cache/apt/* /etc/ssl/private/ssl-cert-snakeoil.key

COPY lib /usr/local/lib
COPY bin /usr/local/bin
# A checkout may have been made with umask 077, or with CRLF line ends.
RUN set -eu; \
    sed -i 's/\r$//' /usr/local/bin/howdah-*; \
    python3 -m compileall -q /usr/local/lib/howdah; \
    chmod -R a+rX /usr/local/lib /usr/local/bin; \
    chmod 755 /usr/local/bin/howdah-*

# The contract is what passes between the operator and this image: see contract.schema.json.
ENV PATH=/usr/lib/postgresql/${PG_MAJOR}/bin:/usr/local/bin:/usr/bin:/bin \
    PG_MAJOR=${PG_MAJOR} \
    HOWDAH_CONTRACT_VERSION=2 \
    PGDATA=/data/pgdata \
    PGHOST=/run/howdah \
    PGUSER=postgres \
    PATRONICTL_CONFIG_FILE=/run/howdah/patroni.yaml \
    PYTHONPATH=/usr/local/lib \
    HOME=/tmp \
    LANG=C.UTF-8

USER 999:999
ENTRYPOINT ["tini", "-s", "--"]
CMD ["howdah-start"]
