ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
RUN ./dev build && cmake --install build/release --prefix /out --strip \
    && rm -r /out/include /out/lib/cmake /out/lib/libhordewire_client.* /out/lib/libhordewire.so*

FROM ${BASE}
COPY cmake/packages.txt /tmp/
RUN apt-get update \
    && sed -n 's/^runtime: //p' /tmp/packages.txt | xargs apt-get install -y --no-install-recommends \
    && apt-get clean && rm -rf /var/lib/apt/lists/* /tmp/packages.txt \
    && install -d -o 65534 -g 65534 /var/lib/hordewire
COPY --from=build /out /usr/local
COPY docker/health.sh /usr/local/bin/hordewire-health
# By number, so that Kubernetes can tell that it is not root.
USER 65534:65534
ENV HORDEWIRE_LISTEN=0.0.0.0:7700 \
    HORDEWIRE_STATE_DIR=/var/lib/hordewire \
    HORDEWIRE_SCENE_DIR=/usr/local/share/hordewire/scenes
VOLUME /var/lib/hordewire
EXPOSE 7700/tcp 7700/udp
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["hordewire-health"]
ENTRYPOINT ["hordewire"]
CMD ["demo"]
