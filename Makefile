.PHONY: build demo test generated test-long test-arm64 lint portable tools bench baselines wheel

export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/env/bin:$(PATH)

# Everything is compiled as a release is, with no debugging tables, so the tests and the wheel share compiled packages.
export CGO_ENABLED ?= 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false

# Builds bin/gamut.
build:
	go build -o bin/ ./cmd/gamut

# Builds the Python package, with the program inside, into dist/. GOOS and GOARCH choose another system.
wheel:
	cd clients/python && python3 -m hatchling build --target wheel --directory ../../dist

# Explores an epidemic on a throwaway service, and writes its report to out/demo.
demo: build
	@bin/gamut demo --out out/demo

GENERATORS := deploy/grafana/generate internal/kernels/gen
TESTED = $(filter-out $(addprefix %/,$(GENERATORS)),$(shell go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...))

# Vetting is left to lint. GOGC makes the compiler a quarter quicker, and the tests a seventh.
# Each core gets two packages at a time, since many tests wait on a database.
test:
	@GOGC=400 go test -vet=off -p $$((2 * $$(getconf _NPROCESSORS_ONLN))) $(TESTED)

# Checks that the assembly and the dashboards are what their generators write. These are slow to compile.
generated:
	go test -vet=off $(addprefix ./,$(GENERATORS))

# Needs golangci-lint, ruff and mypy, from your PATH or from `make tools`.
lint:
	go vet ./...
	golangci-lint run
	ruff check
	cd clients/python && mypy

# Runs tests at full size, with the long studies. Only packages that use testkit know the flag.
test-long:
	go test -timeout 60m $(shell go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | awk '/ .*internal\/testkit/ {print $$1}') -long

# Tests the NEON kernels and what stands on them, and runs the demo. Needs qemu-aarch64, from Debian's qemu-user.
ARM64 := GOOS=linux GOARCH=arm64 go
test-arm64:
	$(ARM64) test -vet=off -exec qemu-aarch64 -short -run Test ./internal/kernels/fused ./internal/kernels/linalg \
	  ./internal/kernels/simd ./internal/kernels/simd32 ./pkg/autodiff ./pkg/entropy ./pkg/flow
	$(ARM64) test -vet=off -exec qemu-aarch64 ./pkg/engine -run TestEverySetOfKernels
	$(ARM64) run -exec qemu-aarch64 ./cmd/gamut demo --out out/demo-arm64

# Checks the code that only other systems compile.
portable:
	GOOS=darwin GOARCH=arm64 go vet ./cmd/... ./api/... ./internal/... ./pkg/...
	GOOS=windows GOARCH=amd64 go vet ./cmd/... ./api/... ./internal/... ./pkg/...

# Times everything beside the baselines. For a part: make bench ROWS='design.*/usual'
# It installs the baselines of those rows with micromamba, unless their Pythons are named.
bench:
	@go run ./bench -rows '$(value ROWS)' $(BENCH_FLAGS)

baselines: $(patsubst bench/peers/%.yml,.tools/%/installed,$(wildcard bench/peers/*.yml))

# Installs the linters, and the programs that check deploy/. Needs micromamba.
tools: .tools/env/installed .tools/bin/golangci-lint

# Built here, since it refuses code for a later Go than the one that built it.
.tools/bin/golangci-lint: go.mod
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0 && touch $@

install = micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --file $< && touch $@

.tools/env/installed: .ci/tools.yml
	$(install)

.tools/%/installed: bench/peers/%.yml
	$(install)
