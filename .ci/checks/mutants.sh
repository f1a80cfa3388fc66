#!/bin/bash
# The interpreter catches at least 90% of planted faults, and finds none in the passes on generated programs.
set -euo pipefail

mapfile -t shaders < <(printf '%s\n' "$SHARED"/corpus/cache/o3/*.dxil | awk 'NR % 12 == 0')
"$SYNTH" mutants --at-least 90 "${shaders[@]}"
"$SYNTH" hunt --seed 100000 --count 5000
