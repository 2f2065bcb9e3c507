# From the top of the repository: docker build -f deploy/Dockerfile -t thetagrid .
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
# With .git, from which Go takes the version. That keeps workers and checkpoints of other builds off a job.
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/ ./cmd/coordinator ./cmd/worker

# Root certificates and a user, but no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/ /usr/local/bin/
USER 65532:65532
ENV XDG_CACHE_HOME=/tmp
WORKDIR /data
CMD ["coordinator", "--help"]
