# The compiler runs on the build machine and cross-compiles, so no platform needs emulation.
FROM --platform=$BUILDPLATFORM golang:1.27-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /gamut ./cmd/gamut

# Alpine brings root certificates for the database's TLS, and wget and sh for compose.
FROM alpine:3.22
COPY --from=build /gamut /usr/local/bin/gamut
USER 65532:65532
ENV GAMUT_LISTEN=:8080 GAMUT_METRICS_LISTEN=:9464
EXPOSE 8080 9464
ENTRYPOINT ["gamut"]
CMD ["serve"]
