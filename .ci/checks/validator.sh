#!/bin/bash
# Our idea of the validator against the real one: the rules of `check`, and the upkeep after code is deleted.
set -euo pipefail
. .ci/tools.sh
if [ -z "${DXC_BIN:-}" ]; then
    echo "DXC_BIN is not set: the rules and the upkeep were not compared with dxv"
    exit
fi

tools/compare_rules.py corpora/rules

mkdir "$SCRATCH/before"
for source in corpora/upkeep/*.hlsl; do
    for profile in $(sed -n 's|^// profiles: ||p' "$source"); do
        for validator in $(seq $((${profile##*_} < 4 ? 4 : ${profile##*_})) 10); do
            "$DXC_BIN/dxc" "$source" -T "$profile" -Od -validator-version "1.$validator" -no-warnings \
                -Fo "$SCRATCH/before/$profile-$validator.dxil"
        done
    done
done
"$SHADERKILN" check "$SCRATCH/before"
"$SHADERKILN" opt "$SCRATCH/before" -o "$SCRATCH/after" | tee "$SCRATCH/log"
grep -E "unchanged|passed through" "$SCRATCH/log" && fail "a shader was left as it was"
for shader in "$SCRATCH"/after/*; do
    "$SHADERKILN" dis "$shader" | grep -E "^[@d].*(dropped|waveActive)" && fail "$shader: the dead code is still there"
done
"$SHADERKILN" check "$SCRATCH/after"
tools/compare_validation.py "$SCRATCH/before" "$SCRATCH/after"
