#!/bin/bash
# Remakes the binary files of corpora/samples. Those under text/ are their own source.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --bin shaderkiln --example synth

# Pixel shaders in register form, as bare bitcode.
target/release/examples/synth shaders corpora/samples/generated --count 8

# Signed containers for five stages: our DXBC shaders, converted and not yet optimized.
mkdir -p corpora/samples/converted
for shader in corpora/dxbc/*.dxbc; do
    target/release/shaderkiln opt "$shader" -o "corpora/samples/converted/$(basename "$shader" .dxbc).dxil" \
        --convert-dxbc --sign --passes none --quiet
done
