#!/bin/bash
# Every dependency has an allowed licence and comes from crates.io.
set -euo pipefail
. .ci/tools.sh
tools=$(conda deny cargo-deny)
"$tools/bin/cargo-deny" check licenses sources
