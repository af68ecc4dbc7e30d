# Stands in for node:24-trixie-slim, with what npm needs to reach this machine's registry.
ARG BASE
FROM ${BASE}
COPY node /usr/local
RUN useradd --uid 1000 --user-group --create-home node
ARG NPM_REGISTRY
ENV npm_config_registry=${NPM_REGISTRY} npm_config_cafile=/usr/local/authorities.crt \
    npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false
CMD ["node"]
