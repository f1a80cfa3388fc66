#!/bin/bash
# The header is up to date and is C, and the cookers in C++ and Rust give the bytes that the command gives.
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

"$SHADERKILN" specialize corpora/uber/fog.dxil -o "$SCRATCH/fog" --sets corpora/uber/fog.json --quiet
"$SCRATCH/build/loader" corpora/uber/fog.dxil "$SCRATCH/low" Steps=1 Shadows=false Dither=false Tint=1,1,1 \
    -- "$SCRATCH/high" Steps=8 Shadows=true Dither=true Tint=1,0.5,0.25
for set in low high; do cmp "$SCRATCH/$set" "$SCRATCH/fog/fog.$set.dxil"; done

same_as_command() {
    local folder=$1
    shift
    rm -rf "$SCRATCH"/{command,cpp,rust}
    "$SHADERKILN" opt "$folder" -o "$SCRATCH/command" --quiet "$@"
    "$SCRATCH/build/cooker" "$folder" "$SCRATCH/cpp" "$@"
    cargo run --quiet --example cooker -- opt "$folder" "$SCRATCH/rust" "$@"
    # Only the command changes extensions.
    cmp <(cat "$SCRATCH"/command/*) <(cat "$SCRATCH"/cpp/*)
    diff -r "$SCRATCH/cpp" "$SCRATCH/rust"
}
same_as_command corpora/samples/converted --passes dce --emit ll --verify
mkdir "$SCRATCH/dxbc" && cp corpora/dxbc/*.dxbc "$SCRATCH/dxbc"
same_as_command "$SCRATCH/dxbc" --convert-dxbc --strip reflection --sign
