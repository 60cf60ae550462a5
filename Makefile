.PHONY: build demo

# Builds bin/gamut.
build:
	go build -o bin/ ./cmd/gamut

# Explores an epidemic on a throwaway service, and writes its report to out/demo.
demo: build
	@bin/gamut demo --out out/demo
