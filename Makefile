# Any Go since 1.21 fetches this toolchain by itself.
export GOTOOLCHAIN := go1.27.3

LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
CONCURRENT := ./app/annotation ./app/edit ./app/session ./app/evaluate ./app/exchange ./app/synthesis ./app/realism/distance ./app/realism/quiz ./ui/... ./inference ./viewer/scan

PREFIX ?= /usr/local
WINDOW_TAGS := migrated_fynedo,no_emoji
# For programs that leave this machine: no paths and no debugging tables.
RELEASE_FLAGS := -trimpath -ldflags '-s -w'
# What make cuda has fetched is installed too, but is in no package.
INSTALL_PROVIDERS = find bin -maxdepth 1 -name 'libonnxruntime_providers_*' -exec install -m 644 -t "$(DESTDIR)$(PREFIX)/lib/sonolens" {} +

.PHONY: run build headless runtime cuda install install-headless uninstall package package-linux package-windows test-windows gpu-check windows test cross-check lint bench timings clean

# make run SCANS="path/to/folder"
run: build
	bin/sonolens $(if $(SCANS),"$(SCANS)")

build: runtime
	@scripts/packages.sh build run
	go build -tags $(WINDOW_TAGS) -o bin/sonolens .

# For servers: no window, and so no need of OpenGL or X11.
headless: runtime
	@scripts/packages.sh compiler run
	go build -tags headless -o bin/sonolens-headless .

runtime:
	@scripts/runtime.sh bin

# For NVIDIA's GPUs: quicker than WebGPU, and needed to train on one.
cuda: runtime
	@scripts/cuda.sh bin

install: build
	WITH_PROVIDERS=1 scripts/install.sh bin/sonolens "$(DESTDIR)$(PREFIX)" "$(PREFIX)"
	$(INSTALL_PROVIDERS)

install-headless: headless
	WITH_PROVIDERS=1 scripts/install.sh bin/sonolens-headless "$(DESTDIR)$(PREFIX)" "$(PREFIX)"
	$(INSTALL_PROVIDERS)

uninstall:
	scripts/install.sh --remove "$(DESTDIR)$(PREFIX)" "$(PREFIX)"

package: package-linux package-windows

package-linux: runtime
	@scripts/packages.sh build package
	go build $(RELEASE_FLAGS) -tags $(WINDOW_TAGS) -o bin/release/sonolens .
	go build $(RELEASE_FLAGS) -tags headless -o bin/release/sonolens-headless .
	@scripts/package.sh bin/release/sonolens
	@scripts/package.sh bin/release/sonolens-headless

# A folder to take to a machine with a GPU; its one command, check, writes a report.
gpu-check: runtime
	@scripts/packages.sh compiler run
	go build $(RELEASE_FLAGS) -tags headless -o bin/release/sonolens-headless .
	@scripts/gpu-check/pack.sh bin/release/sonolens-headless

# Cross-compiles for Windows, into a folder that runs from anywhere.
windows:
	@scripts/packages.sh windows
	scripts/windows/build.sh dist/windows

package-windows: windows
	@scripts/windows/pack.sh dist/windows

# Unpacks the zip, and uses its window and commands under Wine.
test-windows: package-windows
	@scripts/packages.sh run test wine
	SONOLENS_WINDOWS_ZIP=$$(ls -t $(CURDIR)/dist/*.zip | head -n 1) go test -count 1 -timeout 30m ./scripts/windows

test: runtime
	@scripts/packages.sh build run test
	go test -timeout 30m ./...
	go test -timeout 30m -race -short $(CONCURRENT)

# Reads what Sonolens writes with other programs' own libraries, which it installs with Python.
cross-check: runtime
	python=$$(scripts/peers.sh formats) && SONOLENS_PEER_PYTHON=$$python go test -run 'OwnReader|SciPy' ./app/exchange ./segmenter/metrics

lint:
	@scripts/packages.sh build
	go vet ./...
	go vet -tags headless . ./app/cli
	go run $(LINTER) run ./...

# make bench ONLY=Slider runs the benchmarks whose names match. SCALE=10 gives those of the window ten times the pixels.
bench: runtime
	@scripts/packages.sh build run test
	SONOLENS_SCALE=$(SCALE) SONOLENS_PEER_PYTHON="$${SONOLENS_PEER_PYTHON:-$$(scripts/peers.sh python)}" \
		go test -p 1 -timeout 60m -run '^$$' -bench '$(or $(ONLY),.)' ./...

# Times bin/sonolens as whole processes. With SCALE=10, the inputs are ten times as large.
timings: build
	@scripts/packages.sh test
	SONOLENS_SCALE=$(SCALE) go test -timeout 60m -run '^$$' -bench 'Process/$(ONLY)' -benchtime 1x .

clean:
	rm -rf bin dist
