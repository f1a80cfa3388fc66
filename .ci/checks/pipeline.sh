#!/bin/bash
# The passes on real shaders: how much code they leave, that it behaves the same and is valid, and that they are done.
set -euo pipefail
. .ci/microsoft.sh
use_dxc
corpus="$SHARED/corpus"
judge="$SHARED/judge/judge"
cd "$SCRATCH"

# check FOLDER PASSES MOST_INSTRUCTIONS MOST_CASTS. The limits sit just above the results, so lower them with each gain.
check() {
    local in="$corpus/$1" out="${1//\//-}-$2"
    "$SHADERKILN" opt "$in" -o "$out" --passes "$2" >log
    grep "passed through:" log | grep -v "embedded debug info" && fail "$1: a shader was passed through"
    "$judge" count "$out" | awk -v name="$1, $2" -v instructions="$3" -v casts="$4" '{ n[$1] = $2 } END {
        print name ": " n["instructions"] " instructions, " n["bitcasts"] " casts"
        exit n["instructions"] > instructions || n["bitcasts"] > casts || n["tempregs"] > 0 }'
    "$judge" same "$in" "$out" --runs 10
    "$SHADERKILN" opt "$out" -o again --passes "$2" --quiet
    diff -r "$out" again || fail "$1: a second run changed something"
    rm -r again
    # The raw output of Microsoft's converter is not valid to begin with.
    [ "$1" = raw ] || "$OLDPWD/tools/compare_validation.py" "$in" "$out"
}

# no_worse COLUMN REFERENCE OURS: no shader has more in that column of `judge count --each`.
no_worse() {
    paste <("$judge" count "$2" --each | cut -f "1,$1") <("$judge" count "$3" --each | cut -f "1,$1") |
        awk -F '\t' '$1 != $3 || $4 > $2 { print; worse = 1 } END { exit worse || NR < 2 }'
}

check raw dxil-cleanup 56900 235
no_worse 3 "$corpus/reference" raw-dxil-cleanup || fail "a shader has more casts than the reference leaves"
check raw default 46500 200
check cache/od default 527500 1720
check cache/mesa default 211800 930
check cache/o3 default 1257300 4080
no_worse 2 "$corpus/cache/o3" cache-o3-default || fail "a shader grew"
check cache/stripped default 24560 86
check dxil default 12620 7

mkdir -p tests/{in,reference}
for test in "$corpus"/ll-dxil/dxil-cleanup/*.ll; do
    name=$(basename "$test" .ll)
    "$SHADERKILN" opt "$test" -o "tests/in/$name.bc" --passes none --emit bc --quiet
    "$SHADERKILN" opt "${test%.ll}.ref" -o "tests/reference/$name.bc" --passes none --emit bc --quiet
done
"$SHADERKILN" opt tests/in -o tests/ours --passes dxil-cleanup --verify --quiet
"$judge" same tests/in tests/ours
no_worse 2 tests/reference tests/ours && no_worse 3 tests/reference tests/ours || fail "a test of DXC's ends with more"
