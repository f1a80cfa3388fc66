#!/bin/bash
# The tests that reach the `unsafe` blocks, and a cook, under AddressSanitizer. The arena tells it of each block.
set -euo pipefail
. .ci/cross.sh
target=x86_64-unknown-linux-gnu
# What a test leaves in an arena is never dropped, on purpose.
export RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Z sanitizer=address --cfg address_sanitizer" ASAN_OPTIONS=detect_leaks=0
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_INCREMENTAL=false
build=(--quiet --locked --target $target --target-dir target/sanitized)
cargo test "${build[@]}" --lib -- arena:: batch:: capi:: ir:: formats::bitstream:: formats::container:: pack::
cargo test "${build[@]}" --test command -- c_reader:: large_files any_number_of_threads
same_cook "$PWD/target/sanitized/$target/debug/shaderkiln"
