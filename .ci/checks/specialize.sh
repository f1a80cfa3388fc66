#!/bin/bash
# Permutations: the judge and Microsoft's validator on named, random and extreme sets; their code beside DXC's; and
# every kind of field in each shader model.
set -euo pipefail
. .ci/microsoft.sh
use_dxc
judge="$SHARED/judge/judge" uber="$SHARED/corpus/uber"

tools/compare_specialize.py "$SHADERKILN" "$judge" "$uber" "$SCRATCH/uber" --random 50
tools/time_specialize.py "$SHADERKILN" "$judge" "$uber" --runs 1 --at-most 1.15 1.3

mkdir "$SCRATCH/open"
for profile in cs_6_{0..9} lib_6_{3..8}; do
    job="compile corpora/uber/fields.hlsl '$SCRATCH/open/$profile"
    # Past validator 1.8, the packaged compiler gives a library's compute shader a table that is still experimental.
    flags="-T $profile -no-warnings -validator-version 1.$([ "$profile" = cs_6_9 ] && echo 9 || echo 8)"
    echo "$job.dxil' $flags"
    echo "$job-od.dxil' $flags -Od -Zi -Qembed_debug"
    [ "${profile##*_}" -lt 2 ] || echo "$job-16.dxil' $flags -enable-16bit-types"
done | dxc_jobs
"$SHADERKILN" specialize "$SCRATCH/open" -o "$SCRATCH/fields" --sets corpora/uber/fields.json --verify >"$SCRATCH/log"
grep "not judged" "$SCRATCH/log" && fail "a permutation was not verified"
find "$SCRATCH/fields" -type f -printf "validate '%p'\n" | dxc_jobs
