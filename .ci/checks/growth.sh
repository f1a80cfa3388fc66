#!/bin/bash
# Ten times the input takes at most 14 times the instructions and the memory, on every awkward shape.
set -euo pipefail
. .ci/tools.sh
debian valgrind valgrind
tools/measure.py growth "$SHADERKILN" "$SYNTH" --instructions --counts 200 2000 \
    --passes default simplify-pointer-bitcast,spirv-emit-intrinsics
