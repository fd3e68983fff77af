# docs/contributing.md describes these targets.

PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)

LINTER_VERSION = 2.15.0
# One on PATH is used only if it is that version, since each finds different things.
LINTER := $(or $(if $(findstring $(LINTER_VERSION),$(shell golangci-lint version 2>/dev/null)),golangci-lint),$(CURDIR)/bin/tools/$(LINTER_VERSION)/golangci-lint)

# Python's checkers come from PATH, else from conda-forge.
has = $(shell command -v $(1))
PYTHON_TOOLS := $(if $(and $(call has,ruff),$(call has,mypy)),,$(if $(call has,micromamba),$(CURDIR)/bin/tools/python/bin/))

# With the same settings everywhere, building, linting and testing compile each package only once.
export CGO_ENABLED = 0
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath

SITEBUILD = go run ./cmd/tfloupe/internal/sitebuild
GO_TEST = go test -vet=off
WASM = GOOS=js GOARCH=wasm
IN_CHROMIUM = $(CURDIR)/bin/tools/wasmexec
# Node 20 or later is not needed, but starts much sooner.
IN_NODE = $(if $(shell node -p 'parseInt(process.versions.node) >= 20 || ""' 2>/dev/null),$(shell go env GOROOT)/lib/wasm/go_js_wasm_exec)
WASM_PACKAGES = ./core/... ./app/... ./wasm/...

.PHONY: build site run install release bench test lint lint-python test-native test-race test-wasm test-promises test-browser test-axe test-firefox chromium clean

build:
	$(SITEBUILD) -embed cmd/tfloupe/site
	go build -ldflags='-s -w -X main.version=$(VERSION)' -o bin/ ./cmd/tfloupe

site:
	$(SITEBUILD)

run: build
	bin/tfloupe serve $(ARGS)

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/tfloupe '$(DESTDIR)$(PREFIX)/bin/tfloupe'

release: build
	go run ./cmd/tfloupe/internal/release '$(VERSION)' $(PLATFORMS)

bench: chromium
	cd test && go run ./bench $(if $(MODELS),-models '$(abspath $(MODELS))') $(ARGS)

# The browser tests run alone, because one of them rewrites the site that the command embeds.
test: chromium lint lint-python test-native test-race test-wasm
	$(MAKE) test-browser

lint: $(filter /%,$(LINTER))
	go vet ./...
	$(WASM) go vet $(WASM_PACKAGES)
	cd test && go vet ./...
	$(LINTER) run ./...
	$(WASM) $(LINTER) run ./app/... ./wasm/...
	cd test && $(LINTER) run ./...

lint-python: $(addsuffix mypy,$(PYTHON_TOOLS))
ifneq ($(or $(PYTHON_TOOLS),$(and $(call has,ruff),$(call has,mypy))),)
	$(PYTHON_TOOLS)ruff check --no-cache python
	$(PYTHON_TOOLS)ruff format --no-cache --check python
	$(PYTHON_TOOLS)mypy --cache-dir=/dev/null --config-file=python/pyproject.toml python/tfloupe
else
	@echo 'lint-python was skipped: it needs ruff and mypy, or micromamba to install them'
endif

test-native:
	$(GO_TEST) ./...

# The packages that run several goroutines at once. The detector needs a C compiler.
test-race:
	$(if $(call has,$(shell go env CC)),CGO_ENABLED=1 $(GO_TEST) -race -short ./core/sweep ./core/internal/parallel ./core/export ./core/diff,@echo 'test-race needs a C compiler')

# The rest of app/ is pure Go, which test-native covers.
test-wasm: chromium
	cd test && go build -o ../bin/tools/ ./wasmexec
	go build -o bin/tools/ ./cmd/tfloupe/internal/straightened
	$(WASM) $(GO_TEST) -short -exec '$(CURDIR)/bin/tools/straightened $(or $(IN_NODE),$(IN_CHROMIUM))' ./core/...
	$(WASM) $(GO_TEST) -exec '$(CURDIR)/bin/tools/straightened $(IN_CHROMIUM)' ./app/internal/browser ./wasm/...

# test-native and test-browser run these too.
test-promises:
	cd test && $(GO_TEST) -count=1 ./promises $(ARGS)
	$(GO_TEST) -run Released ./app

test-browser: chromium
	cd test && $(GO_TEST) -count=1 ./...

test-axe: chromium
	cd test && go run ./axe '$(abspath $(AXE))'

test-firefox:
	cd test && go run ./firefox

# Where this cannot install Chromium, the harness says what to run.
chromium:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && [ -z "$$CHROMIUM$$(command -v chromium || command -v chromium-browser || command -v google-chrome)" ]; then \
		apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends chromium fonts-dejavu-core; \
	fi

%/golangci-lint:
	GOBIN='$(@D)' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINTER_VERSION)

%/python/bin/mypy:
	micromamba create --yes --quiet --prefix '$*/python' --channel conda-forge ruff mypy

clean:
	rm -rf bin dist release cmd/tfloupe/site/*
