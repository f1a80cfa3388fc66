#!/bin/bash
# Memory stays flat up to 100,000 files, and the report's page opens with that many.
set -euo pipefail
. .ci/tools.sh
debian /usr/bin/time time
tools/many_files.py "$SHADERKILN" --report "$SCRATCH/report.html"

debian chromium chromium
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$SCRATCH/browser")
[ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
chromium "${flags[@]}" --dump-dom "file://$SCRATCH/report.html" 2>/dev/null >"$SCRATCH/page"
grep -o "1–100 of 100,000" "$SCRATCH/page" || fail "the page did not draw its table"
