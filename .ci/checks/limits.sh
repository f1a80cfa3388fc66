#!/bin/bash
# Under a cap of 1 GB: sixteen threads fit, input past a limit is refused by name, and input just below it ends no run.
# Long chains fit a small stack.
set -euo pipefail
. .ci/tools.sh
cd "$SCRATCH"

# capped MEGABYTES ARGUMENT...: runs `opt`, whose messages go to `log`. Any end but status 0 or 1 fails the check.
capped() {
    local status=0
    rm -rf out
    (ulimit -v $(($1 * 1024)) && exec "$SHADERKILN" opt "${@:2}" -o out/ --quiet) 2>log || status=$?
    [ "$status" -le 1 ] || fail "opt ${*:2} under $1 MB ended with status $status: $(head -n 1 log)"
    ! grep "fault in shaderkiln" log || fail "$(head -n 1 log)"
}

capped 1000 "$SHARED/corpus/cache" -j 16
[ ! -s log ] || fail "sixteen threads did not fit: $(head -n 1 log)"

"$SYNTH" limits .
{ echo "declare void @f()" && head -c 128M /dev/zero; } >past/size-limit-of-128-MiB.ll
for file in past/*; do
    name=$(basename "${file%.*}")
    for threads in 1 2; do
        capped 1024 "$file" -j $threads
        cut -d : -f 2- log | grep -q "${name//-/ }" || fail "$file was not refused by name: $(head -n 1 log)"
        cmp "$file" out/*
    done
done
echo "$(ls past | wc -l) files past a limit were refused by name, and copied"

capped 1024 below -j 1
[ ! -s log ] || fail "a file below the limits was refused: $(head -n 1 log)"
# Two of these at once do not fit, and then the one that finds no memory fails.
capped 1024 below -j 2
! grep -v "needs more memory" log && [ "$(ls out)" = "$(ls below)" ] || fail "running out of memory cost a file"
echo "$(ls below | wc -l) files below the limits fit on one thread; on two, $(wc -l <log) found no memory and were copied"
{ echo "declare void @f()" && head -c 120M /dev/zero; } >large.ll
capped 120 large.ll -j 1
grep -q "reading the file needs more memory" log && cmp large.ll out/large.ll || fail "a file with no room to be read was lost"
for megabytes in 400 500 600 700 800; do capped $megabytes below/more-metadata-nodes.bc -j 1 --emit ll; done

"$SYNTH" shapes dxil --count 20000
"$SYNTH" shapes kernels --count 20000 --kernels
ulimit -s 256
"$SHADERKILN" opt dxil -o text --emit ll --passes none -j 1 --quiet
"$SHADERKILN" opt text -o optimized --emit bc -j 1 --quiet
"$SHADERKILN" opt kernels -o lowered --passes simplify-pointer-bitcast,spirv-emit-intrinsics -j 1 --quiet
echo "$(ls dxil | wc -l) shapes of 20,000 parts fit a stack of 256 KB"
