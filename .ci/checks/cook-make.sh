#!/bin/bash
# The Make example cooks, rests, goes on when an input is deleted, and does not rest after a failure.
set -euo pipefail
. .ci/tools.sh
debian make make
cp tools/cook/make/Makefile "$SCRATCH"
cp -r corpora/samples/converted "$SCRATCH/shaders"
cd "$SCRATCH"
PATH="$(dirname "$SHADERKILN"):$PATH"
odd='shaders/a b #1 $x é.dxil'

makes() {
    make >log 2>&1 || [ "${2:-}" = fails ] || fail "$(cat log)"
    grep "$1" log || fail "expected $1: $(cat log)"
    sleep 0.1
}
cp shaders/blur_ps.dxil "$odd"
makes "7 files"
makes "up to date"
rm "$odd"
makes "1 old output pruned"
makes "up to date"
head -c 100 shaders/blur_ps.dxil >shaders/cut.dxil
makes "1 failed" fails
makes "1 failed" fails
rm shaders/cut.dxil
makes " 0 failed"
makes "up to date"
diff <(ls shaders) <(ls cooked)
