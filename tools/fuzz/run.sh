#!/bin/bash
# Fuzzes one target: run.sh TARGET SECONDS [FOLDER...]. The folders hold shaders to start from, and are only read.
# Needs cargo-fuzz. Findings land in .crate/artifacts/, and the inputs worth keeping in corpus/.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
target=$1 seconds=$2
shift 2
mkdir -p "$here/corpus/$target"
exec cargo fuzz run --fuzz-dir "$here/.crate" --sanitizer none "$target" "$here/corpus/$target" "$@" -- \
    -max_total_time="$seconds" -max_len=16384 -timeout=10 -rss_limit_mb=1024 -malloc_limit_mb=1024
