#!/bin/bash
# Builds target/profiled/release/shaderkiln with profile-guided optimization, trained on the folders that are named.
# PROFDATA names an llvm-profdata of the LLVM version that `rustc -vV` prints.
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 FOLDER..." >&2; exit 2; }
root=$(dirname "$0")/..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
build() { RUSTFLAGS=$1 cargo build --release --manifest-path "$root/Cargo.toml" --target-dir "$root/target/profiled"; }

build "-C profile-generate=$scratch/profiles"
for folder in "$@"; do
    "$root/target/profiled/release/shaderkiln" opt "$folder" -o "$scratch/out" --convert-dxbc --no-dedup -j 1 --quiet
    rm -r "$scratch/out"
done
"${PROFDATA:-llvm-profdata}" merge "$scratch/profiles" -o "$scratch/merged.profdata"
build "-C profile-use=$scratch/merged.profdata"
