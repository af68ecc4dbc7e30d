ARG BASE=debian:trixie-slim
FROM ${BASE}
# valkey or redis.
ARG SERVER=valkey
RUN set -eu; \
    export DEBIAN_FRONTEND=noninteractive; \
    groupadd --gid 999 howdah; \
    useradd --uid 999 --gid 999 --home-dir /tmp --no-create-home --shell /bin/bash howdah; \
    apt-get update; \
    apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
      "${SERVER}-server" python3-redis prometheus-redis-exporter restic rclone ca-certificates tini; \
    mkdir -p /usr/local/libexec; \
    for program in server cli; do ln -s "/usr/bin/${SERVER}-${program}" "/usr/local/libexec/redis-${program}"; done; \
    rm -rf /var/lib/apt/lists/* /var/cache/apt/*
COPY lib /usr/local/lib
COPY bin /usr/local/bin
# A checkout may have been made with umask 077, or with CRLF line ends.
RUN set -eu; \
    sed -i 's/\r$//' /usr/local/bin/*; \
    python3 -m compileall -q /usr/local/lib/howdah_redis; \
    chmod -R a+rX /usr/local/lib; \
    chmod 755 /usr/local/bin /usr/local/bin/*
ENV PATH=/usr/local/bin:/usr/bin:/bin \
    PYTHONPATH=/usr/local/lib \
    PYTHONUNBUFFERED=1 \
    HOME=/tmp \
    LANG=C.UTF-8
USER 999:999
ENTRYPOINT ["tini", "-s", "--"]
CMD ["howdah-server"]
