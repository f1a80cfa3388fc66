#!/bin/bash
# The same bytes for any thread count, shard count and cache state; stripping; a deep tree; the order of syncs; a full disk.
set -euo pipefail
. .ci/microsoft.sh
use_dxc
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
"$OLDPWD/tools/compare_validation.py" "$cache/debug" stripped
# These are stripped within the module, or padded so that their bitcode does not move.
"$SHADERKILN" opt "$OLDPWD/corpora/secrets" "$cache/mesa" -o secrets --include '*.dxil' --exclude 'lib_6_x*' \
    --strip debug,reflection --passes none --quiet
printf 'validate %s\n' secrets/* | dxc_jobs

# A second run looks at each folder of a deep tree a few times, however deep it is.
debian strace strace
deep=$(printf 'd/%.0s' $(seq 500))
mkdir -p "deep/$deep"
"$SHADERKILN" opt deep -o deep-out --quiet 2>/dev/null
strace -o calls -e trace=%file "$SHADERKILN" opt deep -o deep-out -j 1 --quiet 2>/dev/null
[ "$(wc -l <calls)" -lt 3000 ] || fail "500 folders took $(wc -l <calls) system calls"

# What survives a power cut follows from the order of these calls: each new file is on disk before it is renamed.
cp -r "$cache/debug" replaced
strace -f -o calls -e trace=/sync,/rename "$SHADERKILN" opt replaced --in-place -j 1 --strip debug,reflection --quiet
diff -r stripped replaced
[[ $(grep -oE '(fsync|rename)[a-z0-9]*\(' calls | cut -c 1 | tr -d '\n') =~ ^(fr)+$ ]] || fail "a rename had no sync"

mkdir -p small split/mesa
unshare --map-root-user --mount bash -euc '
    mount -t tmpfs tmpfs split/mesa
    "$0" opt "$1" -o split --cache kept --quiet
    diff -r expected split
    mount -t tmpfs -o size=300k tmpfs small
    "$0" opt "$1/od" -o small/out --quiet 2>log && exit 1
    cp -r small/out survivors' "$SHADERKILN" "$cache"
grep -m 1 "No space left" log
! (diff -r survivors expected/od || true) | grep -v "^Only in expected" || fail "a full disk left a wrong file"
echo "a full disk left $(ls -A survivors | wc -l) files, all whole"
