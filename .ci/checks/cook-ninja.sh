#!/bin/bash
# The Ninja example cooks, rests, and wakes for an edit and for a new file.
set -euo pipefail
. .ci/tools.sh
cp tools/cook/ninja/build.ninja "$SCRATCH"
cp -r "$SHARED/corpus/cache/mesa" "$SCRATCH/shaders"
others=("$SHARED"/corpus/cache/od/*)
cd "$SCRATCH"
PATH="$(dirname "$SHADERKILN"):$PATH"
odd='shaders/a b #1 $x é.dxil'

cooks() {
    ninja | grep "$1" || fail "expected: $1"
    shaderkiln opt shaders -o direct --strip debug,reflection --quiet
    diff -r direct cooked
    sleep 0.1
}
cooks " 0 failed"
cooks "no work to do"
cp "${others[0]}" "$odd"
cooks "from the cache"
cooks "no work to do"
cp "${others[1]}" "$odd"
cooks "from the cache"
# A name that no depfile can hold makes the step run every time, and never leaves it stale.
cp "${others[2]}" 'shaders/a;b.dxil'
cooks "from the cache"
cp "${others[3]}" 'shaders/a;b.dxil'
cooks "from the cache"
