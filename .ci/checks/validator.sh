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
                -disable-payload-qualifiers -Fo "$SCRATCH/before/$profile-$validator.dxil"
        done
    done
done
"$SHADERKILN" check "$SCRATCH/before"
"$SHADERKILN" opt "$SCRATCH/before" -o "$SCRATCH/after" | tee "$SCRATCH/log"
grep -E "unchanged|passed through" "$SCRATCH/log" && fail "a shader was left as it was"
dead_names() { "$SHADERKILN" dis "$1" | grep -cE "^[@d].*(dropped|waveActive)" || true; }
for name in $(ls "$SCRATCH/before"); do
    [ "$(dead_names "$SCRATCH/before/$name")" -gt 0 ] || fail "$name: DXC has deleted the dead code itself"
    [ "$(dead_names "$SCRATCH/after/$name")" -eq 0 ] || fail "$name: the dead code is still there"
done
"$SHADERKILN" check "$SCRATCH/after"
tools/compare_validation.py "$SCRATCH/before" "$SCRATCH/after"
