#!/bin/bash
# spirv-emit-intrinsics on the kernels: valid SPIR-V, alone and after other passes, that does what a straight run does.
set -euo pipefail
. .ci/tools.sh
PATH="$(conda spirv-tools 'spirv-tools>=2025')/bin:$PATH"
tools/compare_spirv.py "$SHADERKILN" "$SHARED"/corpus/kernels/clang{18,22}/*.spirv64.O[02].bc \
    --after none --after default --after simplify-pointer-bitcast
