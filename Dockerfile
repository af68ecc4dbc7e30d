ARG BASE=node:24-trixie-slim

FROM ${BASE} AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts/build.mjs scripts/
COPY src src
RUN npm run build

FROM ${BASE}
COPY --from=build /build/dist /opt/howdah
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["node", "--no-deprecation", "/opt/howdah/howdah.mjs"]
CMD ["operator"]
