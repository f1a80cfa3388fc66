#!/bin/bash
# Our idea of the validator against the real one: the rules of `check`, the upkeep after code is deleted, known hard
# cases, and freshly generated shaders of every stage.
set -euo pipefail
. .ci/microsoft.sh
use_dxc

tools/compare_rules.py corpora/rules

# The packaged compiler is no release. From validator 1.9 on, it puts experimental tables in some libraries' RDAT.
newest_for_libraries=$([ -n "${DXC_BIN:-}" ] && echo 10 || echo 8)

mkdir "$SCRATCH/before"
for source in corpora/upkeep/*.hlsl; do
    for profile in $(sed -n 's|^// profiles: ||p' "$source"); do
        newest=$([[ $profile = lib* ]] && echo "$newest_for_libraries" || echo 10)
        for validator in $(seq $((${profile##*_} < 4 ? 4 : ${profile##*_})) "$newest"); do
            echo "compile $source '$SCRATCH/before/$profile-$validator.dxil' -T $profile -Od" \
                "-validator-version 1.$validator -no-warnings -disable-payload-qualifiers"
        done
    done
done | dxc_jobs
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

# Valid shaders that passes or upkeep easily make invalid, and one that must not be signed.
cases="$SHARED/cases/invalid"
mkdir "$SCRATCH/hard"
cp "$cases"/{anyhit_unreachable,bindless_val17,is_helper_lib,lib_cbuffer_array}.dxil "$SCRATCH/hard"
dxc_jobs <<END
assemble '$cases/output_complete.ll' '$SCRATCH/hard/output_complete.dxil'
compile '$cases/debug_listing.hlsl' '$SCRATCH/debug.dxil' -T cs_6_0 -Od -Zi -Qembed_debug
disassemble '$SCRATCH/debug.dxil' '$SCRATCH/debug.ll'
END
"$SHADERKILN" opt "$SCRATCH/hard" -o "$SCRATCH/hard-after" --sign | tee "$SCRATCH/log"
grep "passed through" "$SCRATCH/log" && fail "a hard case was passed through"
tools/compare_validation.py "$SCRATCH/hard" "$SCRATCH/hard-after"
"$SHADERKILN" opt "$SCRATCH/debug.ll" -o "$SCRATCH/debug-after.ll" --passes instcombine,simplifycfg,dce --quiet
grep "addrspace(3) global" "$SCRATCH/debug-after.ll" && fail "debug info has kept a dead variable"
dxc_jobs <<<"validate '$SCRATCH/debug-after.ll'"
"$SHADERKILN" opt "$cases/never_valid.dxil" -o "$SCRATCH/never.dxil" --sign --verify && fail "an invalid shader was signed"

# SEED repeats a run.
tools/generate_hlsl.py "$SCRATCH/generated" --seed "${SEED:-$(date +%s)}" --count 2000 \
    --newest-for-libraries "$newest_for_libraries"
tools/compare_generated.py "$SCRATCH/generated" --passes default --passes sroa,instcombine,cse,simplifycfg
