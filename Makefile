# Any Go since 1.21 fetches this toolchain by itself.
export GOTOOLCHAIN := go1.27.3

LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
CONCURRENT := ./app/annotation ./app/edit ./app/session ./app/evaluate ./app/exchange ./app/synthesis ./ui/... ./inference ./viewer/scan

.PHONY: run build headless runtime test lint bench clean

# make run SCANS="path/to/folder"
run: build
	bin/sonolens $(if $(SCANS),"$(SCANS)")

build: runtime
	@scripts/packages.sh build run
	go build -tags migrated_fynedo -o bin/sonolens .

# For servers: no window, and so no need of OpenGL or X11.
headless: runtime
	@scripts/packages.sh compiler run
	go build -tags headless -o bin/sonolens-headless .

runtime:
	@scripts/runtime.sh bin

test: runtime
	@scripts/packages.sh build run test
	go test -timeout 30m ./...
	go test -timeout 30m -race -short $(CONCURRENT)

lint:
	@scripts/packages.sh build
	go vet ./...
	go vet -tags headless . ./app/cli
	go run $(LINTER) run ./...

# make bench ONLY=Slider runs the benchmarks whose names match.
bench: runtime
	@scripts/packages.sh build run test
	SONOLENS_PEER_PYTHON="$${SONOLENS_PEER_PYTHON:-$$(scripts/peers.sh python)}" \
		go test -p 1 -timeout 60m -run '^$$' -bench '$(or $(ONLY),.)' ./...

clean:
	rm -rf bin dist
