# Without SAP's library:  docker build -t sapmigrate .
# With it:                docker build -t sapmigrate --build-context nwrfcsdk=/path/to/nwrfcsdk .
# The library is under SAP's licence: keep an image that holds it private.

# A build context of this name replaces the empty stage.
FROM scratch AS nwrfcsdk

FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod go mod download
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    --mount=type=bind,from=nwrfcsdk,target=/usr/local/sap/nwrfcsdk \
    set -eu; mkdir -p /out/lib; tags=; \
    if [ -n "$(ls /usr/local/sap/nwrfcsdk)" ]; then tags=nwrfc; cp /usr/local/sap/nwrfcsdk/lib/*.so* /out/lib/; fi; \
    LD_LIBRARY_PATH=/out/lib go build -trimpath -tags "$tags" -o /out/sapmigrate ./cmd/sapmigrate

FROM debian:12.12-slim
# curl is for health checks. DuckDB needs libstdc++, and SAP's library libuuid.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl libstdc++6 libuuid1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/sapmigrate sapmigrate \
    && install -d -o sapmigrate -g sapmigrate -m 0700 /var/lib/sapmigrate
COPY --from=build /out/lib /usr/local/sap/nwrfcsdk/lib
COPY --from=build /out/sapmigrate /usr/local/bin/
ENV LD_LIBRARY_PATH=/usr/local/sap/nwrfcsdk/lib SAPMIGRATE_HOME=/var/lib/sapmigrate
USER 10001
WORKDIR /var/lib/sapmigrate
ENTRYPOINT ["sapmigrate"]
CMD ["worker"]
