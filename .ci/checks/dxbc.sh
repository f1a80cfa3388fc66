#!/bin/bash
# DXBC converts to DXIL that is valid, does what Microsoft's conversion does, and keeps its reflection.
set -euo pipefail
. .ci/microsoft.sh
use_dxc
corpus="$SHARED/corpus"

convert() {
    local out="$SCRATCH/$1"
    shift
    "$SHADERKILN" opt "$corpus/dxbc" -o "$out" --convert-dxbc "$@"
    converted=$(find "$out" -name '*.dxil' | wc -l)
    [ "$converted" -ge 1000 ] || fail "only $converted shaders were converted"
    # The judge also fails for what was not converted, and where the reference is wrong: see docs/dxbc.md.
    "$SHARED/judge/judge" same "$corpus/reference" "$out" --runs 10 | tail -n 1 | tee "$SCRATCH/log" || true
    [ "$(cut -d ' ' -f 1 "$SCRATCH/log")" -ge 990 ] || fail "too few shaders do what the reference does"
    tools/compare_conversion.py "$corpus/dxbc" "$out"
}

convert default
convert cleanup --passes none

"$SHADERKILN" opt "$SHARED/cases/dxbc" -o "$SCRATCH/cases" --convert-dxbc --sign | grep "slot that is chosen at run time"
tools/compare_conversion.py "$SHARED/cases/dxbc" "$SCRATCH/cases"

"$SHADERKILN" opt "$corpus/dxbc" -o "$SCRATCH/copied" | grep -e --convert-dxbc
diff -r "$corpus/dxbc" "$SCRATCH/copied"
"$SHADERKILN" stats "$corpus/dxbc" >/dev/null
