#!/bin/bash
# spirv-emit-intrinsics on the commands of docs/spirv.md, on its own cases, and on LLVM's tests.
set -euo pipefail
. .ci/tools.sh
PATH="$(conda spirv-tools 'spirv-tools>=2025')/bin:$(dirname "$SHADERKILN"):$PATH"

sed -n '/^```sh$/,/^```$/{/^```/!p}' docs/spirv.md >"$SCRATCH/commands.sh"
ln -s "$PWD/corpora" "$SCRATCH/corpora"
(cd "$SCRATCH" && bash -e commands.sh && [ -s histogram.spv ])

# LLVM's own pass fails on several of these, and ours must not.
tools/compare_spirv.py "$SHADERKILN" corpora/passes/spirv-emit-intrinsics/*.ll --always

# In the first three, LLVM's pass repeats variables of function storage in functions that do not name them. In the
# fourth, it drops a load whose result is not needed.
may_differ=(--may-differ={bitcast-fix-accesschain,getelementptr-bitcast-load,getelementptr-kernel-arg-char}.ll
    --may-differ=store-kernel-arg-ptr-as-value-operand.ll)
tests="$SHARED/corpus/ll-modern/spirv"
for triple in $(tail -n +2 "$tests/INDEX.tsv" | cut -f3 | sort -u); do
    mapfile -t modules < <(awk -v triple="$triple" -v tests="$tests" '$3 == triple { print tests "/" $1 ".ll" }' "$tests/INDEX.tsv")
    tools/compare_spirv.py "$SHADERKILN" "${modules[@]}" --triple "$triple" "${may_differ[@]}" \
        --after none --after default --after simplify-pointer-bitcast
done
