# docs/contributing.md describes these targets.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
SITEBUILD = go run ./cmd/tfloupe/internal/sitebuild

.PHONY: build site run test

build:
	$(SITEBUILD) -embed cmd/tfloupe/site
	go build -ldflags='-s -w -X main.version=$(VERSION)' -o bin/ ./cmd/tfloupe

site:
	$(SITEBUILD)

run: build
	bin/tfloupe serve $(ARGS)

test:
	go vet ./...
	GOOS=js GOARCH=wasm go vet ./app/... ./wasm/...
	go test ./...
	cd test && go test -count=1 ./...
