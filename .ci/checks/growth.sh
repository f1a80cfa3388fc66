#!/bin/bash
# On every awkward shape, ten times the input costs each pass at most 14 times the time and the memory.
set -euo pipefail
cargo build --quiet --release --example synth
tools/growth.py "$SHADERKILN" target/release/examples/synth
