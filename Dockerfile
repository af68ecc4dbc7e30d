ARG BASE=node:24-trixie-slim

FROM ${BASE} AS build
WORKDIR /build
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts/build.mjs scripts/
COPY src src
RUN npm run build && chmod -R a+rX dist

FROM ${BASE}
COPY --from=build /build/dist /opt/howdah
USER 65532:65532
EXPOSE 8080
# Otherwise glibc keeps the memory that V8's compilers and large answers have freed.
ENV MALLOC_MMAP_THRESHOLD_=32768
# Left to itself, V8 lets garbage grow to several times what the operator holds.
ENTRYPOINT ["node", "--no-deprecation", "--max-semi-space-size=4", "--heap-growing-percent=15", "/opt/howdah/howdah.mjs"]
CMD ["operator"]
