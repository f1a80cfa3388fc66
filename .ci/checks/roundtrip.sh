#!/bin/bash
# Without a pass, every shader is decoded and encoded, and loses nothing. `check` accepts what the validator does.
set -euo pipefail
. .ci/microsoft.sh
use_dxc
corpus="$SHARED/corpus"

for folder in cache dxil; do
    "$SHADERKILN" opt "$corpus/$folder" -o "$SCRATCH/$folder" --passes none | tee "$SCRATCH/log"
    grep "passed through:" "$SCRATCH/log" | grep -v "embedded debug info" && fail "$folder: a shader was not decoded"
    diff -rq "$corpus/$folder" "$SCRATCH/$folder" >/dev/null && fail "$folder: nothing was encoded"
    "$SHARED/judge/judge" same "$corpus/$folder" "$SCRATCH/$folder" --runs 3
    tools/compare_validation.py "$corpus/$folder" "$SCRATCH/$folder"
done

for root in "$corpus" "$SCRATCH"; do
    awk -F '\t' -v root="$root" '$NF == "yes" { print root "/" $1 }' "$corpus/dxil.tsv" >"$SCRATCH/accepted"
    "$SHADERKILN" check "@$SCRATCH/accepted" | tee "$SCRATCH/log"
    grep -q "not checked" "$SCRATCH/log" && fail "a shader was not checked in full"
done
echo "check accepts all $(wc -l <"$SCRATCH/accepted") shaders that dxv accepts, before and after"
