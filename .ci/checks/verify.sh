#!/bin/bash
# --verify judges every shader and kernel that the default pipeline changes, and raises no false alarm.
set -euo pipefail
. .ci/tools.sh

verifies() {
    local folder=$1
    shift
    "$SHADERKILN" opt "$folder" -o "$SCRATCH/out" --verify "$@" | tee "$SCRATCH/log"
    grep -qE "[0-9] verified" "$SCRATCH/log" || fail "$folder: nothing was verified"
    rm -r "$SCRATCH/out"
}
verifies corpora/samples
verifies "$SHARED/corpus/raw"
verifies "$SHARED/corpus/kernels/clang22"
verifies "$SHARED/corpus/cache"
grep "not judged" "$SCRATCH/log" && fail "a shader of the cache was not judged"
echo "no false alarm"
