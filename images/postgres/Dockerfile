ARG BASE=debian:trixie-slim
FROM ${BASE}

# The same for every major version, and from the base's own sources.
RUN set -eu; \
    export DEBIAN_FRONTEND=noninteractive; \
    groupadd --gid 999 postgres; \
    useradd --uid 999 --gid 999 --home-dir /tmp --no-create-home --shell /bin/bash postgres; \
    mkdir -p /etc/postgresql-common; \
    echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf; \
    apt-get update; \
    apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-confold -o Dpkg::Options::=--force-unsafe-io \
      'patroni=4.0.*' 'pgbackrest=2.55.*' python3-psycopg2 python3-botocore pgbouncer ca-certificates libnss-wrapper tini \
      locales prometheus-postgres-exporter python3-prometheus-client etcd-server etcd-client python3-etcd keepalived; \
    apt-mark hold patroni pgbackrest; \
    python3 -m compileall -q /usr/lib/python3/dist-packages/patroni; \
    find /usr/lib/python3/dist-packages/botocore/data -mindepth 1 -maxdepth 1 -type d ! -name s3 ! -name sts -exec rm -r {} +; \
    rm -rf /var/lib/apt/lists/* /var/cache/apt/* /etc/ssl/private/ssl-cert-snakeoil.key

# The script says what these mean.
COPY install-postgres /usr/local/sbin/
ARG PG_MAJOR=17
ARG PG_SOURCE=
ARG WITHOUT=
RUN sed -i 's/\r$//' /usr/local/sbin/install-postgres && sh /usr/local/sbin/install-postgres server
ARG VARIANT=standard
RUN sh /usr/local/sbin/install-postgres "${VARIANT}"

COPY lib /usr/local/lib
COPY bin /usr/local/bin
# A checkout may have been made with umask 077, or with CRLF line ends.
RUN set -eu; \
    sed -i 's/\r$//' /usr/local/bin/howdah-*; \
    python3 -m compileall -q /usr/local/lib/howdah; \
    PYTHONPATH=/usr/local/lib python3 -m howdah.mends.patroni_version; \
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
# So that an image which is built on this one can install packages.
ONBUILD USER 0:0
ONBUILD ENV PATH=${PATH}:/usr/sbin:/sbin
