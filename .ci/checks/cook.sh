#!/bin/bash
# The same bytes for any thread count, shard count and cache state; stripping; the order of syncs; a full disk.
set -euo pipefail
. .ci/tools.sh
cache="$SHARED/corpus/cache"
cd "$SCRATCH"

"$SHADERKILN" opt "$cache" -o expected -j 1 --no-dedup --quiet
for flags in "-j 2" "-j 9" "--cache kept" "--cache kept"; do
    "$SHADERKILN" opt "$cache" -o out $flags | tail -n 1 | tee log
    diff -r expected out
    rm -r out
done
grep -q "from the cache" log || fail "the second run with a cache did not use it"
for shard in 1 2 3 4 5; do "$SHADERKILN" opt "$cache" -o out --shard $shard/5 --quiet; done
diff -r expected out

"$SHADERKILN" opt "$cache/debug" -o stripped --strip debug,reflection --quiet
bytes=$(cat stripped/* | wc -c)
echo "cache/debug: $(cat "$cache"/debug/* | wc -c) bytes, stripped $bytes"
[ "$bytes" -lt 400000 ] || fail "stripping left too much"
if [ -n "${DXC_BIN:-}" ]; then
    "$OLDPWD/tools/compare_validation.py" "$cache/debug" stripped
else
    echo "DXC_BIN is not set: dxv was not run on the stripped shaders"
fi

# What survives a power cut follows from the order of these calls: each new file is on disk before it is renamed.
debian strace strace
cp -r "$cache/debug" replaced
strace -f -o calls -e trace=/sync,/rename "$SHADERKILN" opt replaced --in-place -j 1 --strip debug,reflection --quiet
diff -r stripped replaced
[[ $(grep -oE '(fsync|rename)[a-z0-9]*\(' calls | cut -c 1 | tr -d '\n') =~ ^(fr)+$ ]] || fail "a rename had no sync"

if unshare --map-root-user --mount true 2>/dev/null; then
    mkdir -p small split/mesa
    unshare --map-root-user --mount bash -euc '
        mount -t tmpfs tmpfs split/mesa
        "$0" opt "$1" -o split --cache kept --quiet
        diff -r expected split
        mount -t tmpfs -o size=300k tmpfs small
        "$0" opt "$1/od" -o small/out --quiet 2>log && exit 1
        cp -r small/out survivors' "$SHADERKILN" "$cache"
    grep -m 1 "No space left" log
    diff -r survivors expected/od | grep -v "^Only in expected" && fail "a full disk left a wrong file"
    echo "a full disk left $(ls -A survivors | wc -l) files, all whole"
else
    echo "no mount namespaces here: the full disk was not tried"
fi
