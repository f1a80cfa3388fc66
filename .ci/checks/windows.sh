#!/bin/bash
# The library type-checks for Windows, with and without the batch driver. Nothing is linked or run.
set -euo pipefail
. .ci/tools.sh
target=x86_64-pc-windows-msvc
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$target" ]; then
    version=$(rustc --version | cut -d ' ' -f 2)
    sysroot=$(conda "windows-$version" --no-deps "rust-std-$target=$version")
    export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS="--sysroot=$sysroot"
fi
cargo check --quiet --target $target --lib --no-default-features
cargo check --quiet --target $target --lib --no-default-features --features batch
