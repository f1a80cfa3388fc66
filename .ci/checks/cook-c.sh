#!/bin/bash
# The header is up to date and is C, and a C++ cooker on either library gives the bytes that the command gives.
set -euo pipefail
. .ci/tools.sh
debian cbindgen cbindgen-web
cbindgen --quiet --config include/cbindgen.toml src/capi/mod.rs | diff -u include/shaderkiln.h -
cc -std=c99 -Wall -Wextra -pedantic -Werror -fsyntax-only -x c include/shaderkiln.h

cmake -S tools/cook/cmake -B "$SCRATCH/build" -G Ninja -D SHADERKILN_PROFILE=dev >/dev/null
cmake --build "$SCRATCH/build"
"$SHADERKILN" opt "$SHARED/corpus/cache/mesa" -o "$SCRATCH/command" --strip reflection --quiet
for cooker in cooker cooker-shared; do
    "$SCRATCH/build/$cooker" "$SHARED/corpus/cache/mesa" "$SCRATCH/$cooker" reflection
    diff -r "$SCRATCH/command" "$SCRATCH/$cooker"
done
