#!/bin/bash
# Compiles histogram.cl into the bitcode samples beside it.
set -euo pipefail
cd "$(dirname "$0")"
flags=(-cl-std=CL1.2 --target=spir64 -O2 -g -fno-ident -fdebug-compilation-dir=. -fdebug-prefix-map=/usr=. -emit-llvm -c)
for version in 15 16 22; do
    "clang-$version" "${flags[@]}" histogram.cl -o "histogram.$version.bc"
done
# For this target clang 15 has typed pointers unless it is told otherwise.
clang-15 "${flags[@]}" -Xclang -opaque-pointers histogram.cl -o histogram.15-opaque.bc
