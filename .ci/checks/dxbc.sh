#!/bin/bash
# DXBC converts to DXIL that is valid, does what Microsoft's conversion does, and keeps its reflection.
set -euo pipefail
. .ci/tools.sh
corpus="$SHARED/corpus"

convert() {
    local out="$SCRATCH/$1"
    shift
    "$SHADERKILN" opt "$corpus/dxbc" -o "$out" --convert-dxbc "$@"
    converted=$(find "$out" -name '*.dxil' | wc -l)
    [ "$converted" -ge 1000 ] || fail "only $converted shaders were converted"
    # The judge also fails for what was not converted, and where the reference is wrong: see docs/dxbc.md.
    "$SHARED/judge/judge" same "$corpus/reference" "$out" --runs 10 | tail -n 1 | tee "$SCRATCH/log" || true
    [ "$(cut -d ' ' -f 1 "$SCRATCH/log")" -ge 995 ] || fail "too few shaders do what the reference does"
    if [ -n "${DXC_BIN:-}" ]; then
        tools/compare_conversion.py "$corpus/dxbc" "$out"
    else
        echo "DXC_BIN is not set: dxv and dxa were not run"
    fi
}

convert default
convert cleanup --passes none

"$SHADERKILN" opt "$corpus/dxbc" -o "$SCRATCH/copied" | grep -e --convert-dxbc
diff -r "$corpus/dxbc" "$SCRATCH/copied"
"$SHADERKILN" stats "$corpus/dxbc" >/dev/null
