#!/bin/bash
# The interpreter catches at least 90% of planted faults, and finds none in the passes on generated programs.
set -euo pipefail
synth() { cargo run --quiet --release --example synth -- "$@"; }

mapfile -t shaders < <(printf '%s\n' "$SHARED"/corpus/cache/o3/*.dxil | awk 'NR % 12 == 0')
synth mutants --at-least 90 "${shaders[@]}"
synth hunt --seed 100000 --count 5000
