#!/bin/bash
# `--in-place` loses no shader in a power cut. The cut is a copy of a mounted ext4 image: it holds what the kernel has
# sent to the disk, and nothing of its cache.
set -euo pipefail
. .ci/tools.sh
debian mkfs.ext4 e2fsprogs
debian strace strace
cd "$SCRATCH"
originals="$SHARED/corpus/cache/debug"
options=(--strip debug,reflection --quiet -j 1)

on_disk() {
    # Without noauto_da_alloc, ext4 makes up for a missing sync before a rename.
    unshare --mount bash -euc 'mount -o loop,noauto_da_alloc "$0" mounted; "$@"' "$@"
}

# Replaces the shaders up to a rename, and one file without a sync; then commits the journal, and cuts.
replace_and_cut() {
    local originals=$1 rename=$2
    shift 2
    cp -r "$originals" mounted/cache
    echo old >mounted/careless
    sync -f mounted
    (strace -o /dev/null -e inject=/rename:signal=KILL:when="$rename" "$SHADERKILN" opt mounted/cache --in-place "$@" ||
        true) 2>/dev/null
    echo new >mounted/temporary
    mv mounted/temporary mounted/careless
    touch mounted/bystander
    sync mounted/bystander
    cp --sparse=always disk cut
}
export -f replace_and_cut

mkdir mounted
truncate -s 32M blank
mkfs.ext4 -q blank
if ! on_disk blank true 2>/dev/null; then
    echo "no loop devices here: the power cut was not tried"
    exit
fi
"$SHADERKILN" opt "$originals" -o expected "${options[@]}"
for rename in 2 20 1000; do
    cp --sparse=always blank disk
    on_disk disk replace_and_cut "$originals" "$rename" "${options[@]}"
    on_disk cut cp -r mounted survivors
    [ ! -s survivors/careless ] || fail "the cut spared a file that was not synced, so it shows nothing"
    replaced=0
    for file in $(ls "$originals"); do
        cmp -s "survivors/cache/$file" "$originals/$file" && continue
        cmp "survivors/cache/$file" "expected/$file" || fail "a power cut cost $file"
        replaced=$((replaced + 1))
    done
    [ "$replaced" -gt 0 ] || fail "no shader was replaced before the cut"
    "$SHADERKILN" opt survivors/cache --in-place "${options[@]}"
    diff -r expected survivors/cache
    echo "a cut after $replaced of $(ls expected | wc -l) shaders lost none, and the next run left nothing else"
    rm -rf survivors
done
