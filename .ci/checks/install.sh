#!/bin/bash
# Installed from the package's archive, and from a git URL alone, the command does its main job.
set -euo pipefail
. .ci/tools.sh
root=$PWD
cargo package --quiet --allow-dirty --no-verify --target-dir "$SCRATCH/packaged"
cd "$SCRATCH"
tar -xf packaged/package/shaderkiln-*.crate
"$SHADERKILN" opt shaderkiln-*/corpora/samples -o expected --quiet

# Built without optimization, on the checkout's dependencies: this is about what is packaged, not about speed.
installs() {
    local name=$1
    shift
    cargo install --quiet --locked --debug --config profile.dev.package.shaderkiln.opt-level=0 \
        --target-dir "$root/target" --root "$name" "$@"
    "$name/bin/shaderkiln" opt shaderkiln-*/corpora/samples -o "$name/cooked" | grep " changed" || fail "nothing changed"
    diff -r expected "$name/cooked"
}
installs from-archive --path shaderkiln-*/
installs from-git --git "file://$root"
