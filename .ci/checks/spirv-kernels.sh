#!/bin/bash
# spirv-emit-intrinsics on the kernels: valid SPIR-V, alone and after other passes, that does what a straight run does.
set -euo pipefail
. .ci/tools.sh
PATH="$(conda spirv-tools 'spirv-tools>=2025')/bin:$PATH"
kernels=("$SHARED"/corpus/kernels/clang{18,22}/*.spirv64.*.bc)
tools/compare_spirv.py "$SHADERKILN" "${kernels[@]}" --after none --after default --after simplify-pointer-bitcast
# One has a bitcast from a vector of i1, which stops a straight run too.
"$SHADERKILN" opt "$SHARED/corpus/kernels" --include '*.spirv64.*.bc' --exclude clang18/stencil_negative.spirv64.O2.bc \
    -o "$SCRATCH" --passes spirv-emit-intrinsics --verify
