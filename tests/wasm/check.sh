#!/usr/bin/env bash
# Plays the reference scenes in a native debug build, a native release build, and as WebAssembly
# under Node, and fails unless all three give the same checksums.
set -euo pipefail
cd "$(dirname "$0")"

target=wasm32-unknown-unknown
if [ ! -d "$(rustc --print target-libdir --target $target)" ]; then
    cat >&2 <<HELP
The Rust on PATH has no $target target. Either
    rustup target add $target
or put conda-forge's first on PATH:
    micromamba create -p DIR -c conda-forge rust rust-std-$target && PATH=DIR/bin:\$PATH
HELP
    exit 2
fi
command -v node >/dev/null || { echo "Node is not on PATH." >&2; exit 2; }

# The crate's own lock file fixes the versions.
cp ../../Cargo.lock .
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-../../target/wasm-check}

debug=$(cargo run --quiet)
# Only this one has the feature, to show that no result depends on it.
release=$(cargo run --quiet --release --features enhanced-determinism)
cargo build --quiet --release --lib --target $target
wasm=$(node run.mjs "$CARGO_TARGET_DIR/$target/release/fights.wasm")

printf '%-8s %s\n' debug "${debug//$'\n'/ }" release "${release//$'\n'/ }" wasm "${wasm//$'\n'/ }"
if [ -z "$debug" ] || [ "$debug" != "$release" ] || [ "$debug" != "$wasm" ]; then
    echo "The builds disagree." >&2
    exit 1
fi
