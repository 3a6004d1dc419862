.DEFAULT_GOAL := help
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c

XDSCOPE := target/release/xdscope
OLD_ENVOY := 1.36.4
NEW_ENVOY := 1.40.2
# Those of Istio 1.30 and 1.31.
MIDDLE_ENVOYS := 1.38.2 1.39.3

.PHONY: help build wasm-targets demo run test test-envoys test-istio drill lint generate bench soak fuzz dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

wasm-targets:
	@for target in wasm32-wasip1 wasm32-unknown-unknown; do \
	  [ -d "$$(rustc --print target-libdir --target $$target)" ] || rustup target add $$target; \
	done

build: wasm-targets ## Build the command, with the module inside, at target/release/xdscope
	cargo build --release --locked -p xdscope

# The demo needs no speed, and an unoptimised build takes less than half as long as the release.
DEMO_PROFILE := $(if $(wildcard $(XDSCOPE)),release,dev)

demo: wasm-targets ## Break a sidecar in a box and watch each fault being caught; ARGS=--hold keeps it up
	cargo build --profile $(DEMO_PROFILE) --locked -p xdscope
	@envoy=$$(scripts/envoy $(NEW_ENVOY)); \
	ENVOY=$$envoy PROMETHEUS=$${PROMETHEUS:-$$(scripts/tool prometheus)} exec target/$(DEMO_PROFILE:dev=debug)/xdscope demo $(ARGS)

run: build ## Run the module in a plain Envoy through func-e
	@scripts/run $(NEW_ENVOY)

test: build ## Run every test, with the scenarios on Envoy 1.36 and 1.40
	@scripts/test $(OLD_ENVOY) $(NEW_ENVOY)

test-envoys: build ## Run the filter's scenarios on Envoy 1.38 and 1.39, for which CI has no time
	@scripts/test --filter-only $(MIDDLE_ENVOYS)

test-istio: build ## Run the scenarios under a real API server, istiod and pilot-agent
	@scripts/test-istio $(OLD_ENVOY) $(NEW_ENVOY)

drill: build ## Make random changes to a real mesh, and score the pages, why and trace; ARGS=--help
	@scripts/test-istio $(OLD_ENVOY) $(NEW_ENVOY) --bench drill $(ARGS)

lint: wasm-targets ## Run rustfmt, clippy for the native and Wasm targets, and shellcheck
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	cargo clippy --release --locked --target wasm32-wasip1 -p xdscope-core -p xdscope-filter -p xdscope-recorder-module -p xdscope-baseline -- -D warnings
	cargo clippy --release --locked --target wasm32-unknown-unknown -p xdscope-core --all-targets -- -D warnings
	"$$(scripts/tool shellcheck)" .ci/run tests/fixtures/kubectl $$(grep -l '^#!.*bash' scripts/*)

generate: build ## Rewrite the generated manifests, examples and docs
	UPDATE_GENERATED=1 cargo test --release --locked -p xdscope --test command generated
	UPDATE_GENERATED=1 cargo test --release --locked -p xdscope-monitor --test monitor
	UPDATE_GENERATED=1 cargo test --release --locked -p xdscope-inspect --test diagnose generated
	UPDATE_GENERATED=1 cargo test --release --locked -p xdscope-inspect --test trace golden
	UPDATE_GENERATED=1 cargo test --release --locked -p xdscope-inspect --test redact listed

bench: build ## Measure the filter's cost; ARGS="memory startup" picks parts
	@envoy=$$(scripts/envoy $(OLD_ENVOY)); \
	ENVOY=$$envoy cargo bench --locked -p xdscope-scenarios --bench cost -- $(ARGS)

soak: build ## Run ten minutes of load, churn and abuse
	@envoy=$$(scripts/envoy $(OLD_ENVOY)); \
	ENVOY=$$envoy SOAK_SECONDS=600 cargo test --release --locked -p xdscope-scenarios --test soak -- --nocapture

fuzz: build ## Fuzz every parser, for FUZZ_SECONDS each
	@scripts/fuzz $(NEW_ENVOY)

dist: build ## Build the release archive in dist/
	@scripts/dist
