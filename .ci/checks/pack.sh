#!/bin/bash
# Archives give their files back and stay as small as they are, patches too. A game in C reads them with the reader
# alone, whose code stays small.
set -euo pipefail
. .ci/tools.sh
debian cbindgen cbindgen-web
debian cmake cmake
corpus=$SHARED/corpus

bytes() { stat -c %s "$1"; }

# at_most WHAT BYTES LIMIT
at_most() {
    echo "$1: $2 bytes"
    [ "$2" -le "$3" ] || fail "$1 is over its limit of $3 bytes"
}

# holds FOLDER LIMIT: the limits are about 3% over today's sizes.
holds() {
    local archive=$SCRATCH/$(basename "$1").kiln
    "$SHADERKILN" pack "$corpus/$1" --include '*.dxil' -o "$archive" --quiet
    at_most "$1" "$(bytes "$archive")" "$2"
}
holds cache/o3 250000
holds cache/od 138000
holds cache/mesa 61000
holds cache/debug 200000
holds dxil/vkd3d-proton 66000

for folder in dxbc flow raw; do
    "$SHADERKILN" pack "$corpus/$folder" -o "$SCRATCH/$folder.kiln" --quiet
    "$SHADERKILN" unpack "$SCRATCH/$folder.kiln" -o "$SCRATCH/$folder" --quiet
    diff -r "$corpus/$folder" "$SCRATCH/$folder"
done
"$SHADERKILN" pack "$corpus/cache/od" --include '*.dxil' -o "$SCRATCH/again.kiln" --quiet -j 5
cmp "$SCRATCH/od.kiln" "$SCRATCH/again.kiln"

"$SHADERKILN" opt "$corpus/cache/o3" --include '*.dxil' -o "$SCRATCH/cooked" --quiet
"$SHADERKILN" pack "$SCRATCH/cooked" -o "$SCRATCH/cooked.kiln" --quiet
at_most "cache/o3 after opt" "$(bytes "$SCRATCH/cooked.kiln")" 250000

# Every twentieth shader changes, to what the optimizer makes of it.
mkdir "$SCRATCH/next"
cp "$corpus"/cache/o3/*.dxil "$SCRATCH/next"
printf '%s\n' "$SCRATCH"/cooked/*.dxil | sed -n '10~20p' | xargs cp -f -t "$SCRATCH/next"
"$SHADERKILN" pack "$SCRATCH/next" -o "$SCRATCH/patch.kiln" --patch-from "$SCRATCH/o3.kiln" --quiet
at_most "a patch of 5%" "$(bytes "$SCRATCH/patch.kiln")" $(($(bytes "$SCRATCH/o3.kiln") * 6 / 100))
"$SHADERKILN" unpack "$SCRATCH/o3.kiln" "$SCRATCH/patch.kiln" -o "$SCRATCH/patched" --quiet
diff -r "$SCRATCH/next" "$SCRATCH/patched"

cbindgen --quiet --config include/cbindgen_reader.toml src/pack/capi.rs | diff -u include/shaderkiln_reader.h -
cargo clippy --quiet --locked --lib --no-default-features --features reader -- -D warnings
cmake -S tools/pack -B "$SCRATCH/build" -D CMAKE_C_FLAGS="-std=c99 -Wall -Wextra -pedantic -Werror" >/dev/null
cmake --build "$SCRATCH/build" >/dev/null
for shader in $(printf '%s\n' "$SCRATCH"/next/* | sed -n '10~110p'); do
    "$SCRATCH/build/game" "$(basename "$shader")" "$SCRATCH/o3.kiln" "$SCRATCH/patch.kiln" | cmp "$shader" -
done
at_most "the game's code, with Rust's runtime" "$(size -A "$SCRATCH/build/game" | awk '$1 == ".text" { print $2 }')" 375000
