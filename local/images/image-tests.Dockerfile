# The PostgreSQL image, with what its tests need.
ARG BASE
FROM ${BASE}
# An older major version, to upgrade from. The source of 16 is only there while its image is built.
RUN rm -f /etc/apt/sources.list.d/postgres.list && \
    PG_MAJOR=15 PG_SOURCE=bookworm WITHOUT='pgaudit pgvector' sh /usr/local/sbin/install-postgres server
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      mount procps python3-jsonschema python3-pytest python3-pytest-timeout python3-pytest-xdist
# Mount points, since the root is read-only.
RUN mkdir -p /tests /data /howdah /etcd /etc/howdah /run/howdah
