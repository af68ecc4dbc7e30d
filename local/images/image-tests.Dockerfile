# The PostgreSQL image, with what its tests need.
ARG BASE
FROM ${BASE}
USER 0:0
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      mount procps python3-jsonschema python3-pytest python3-pytest-timeout python3-pytest-xdist
# Mount points, since the root is read-only.
RUN mkdir -p /tests /data /etcd /etc/howdah /run/howdah
