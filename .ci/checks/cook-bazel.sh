#!/bin/bash
# The Bazel rule gives the command's bytes, and after one edit all its other actions come from Bazel's cache.
set -euo pipefail
. .ci/tools.sh
tools=$(conda bazel bazel=7)
cp -r tools/cook/bazel "$SCRATCH/cook"
cp "$SHADERKILN" "$SCRATCH/cook/shaderkiln"
cp -r "$SHARED/corpus/cache/mesa" "$SCRATCH/cook/shaders"
cd "$SCRATCH/cook"
# Without modules, Bazel 7 needs nothing from the network.
touch WORKSPACE
# Bazel leaves its outputs read-only, and the scratch folder has to be removed.
trap 'chmod -R u+w "$SCRATCH"' EXIT

# Each build has an output base of its own, as two machines of a farm would.
builds() {
    JAVA_HOME="$tools/lib/jvm" "$tools/bin/bazel" --batch --output_base="$SCRATCH/$1" \
        build //:cooked --noenable_bzlmod --repository_disable_download --disk_cache="$SCRATCH/cache" 2>"$SCRATCH/log" ||
        fail "$(cat "$SCRATCH/log")"
    ./shaderkiln opt shaders -o "$SCRATCH/direct" --strip debug,reflection --quiet
    diff -r "$SCRATCH/direct" bazel-bin/cooked/shaders
}
builds first
others=("$SHARED"/corpus/cache/od/*)
cp "${others[0]}" shaders/new.dxil
builds second
grep "3 disk cache hit" "$SCRATCH/log" || fail "$(cat "$SCRATCH/log")"
