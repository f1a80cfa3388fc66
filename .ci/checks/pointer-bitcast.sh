#!/bin/bash
# simplify-pointer-bitcast: clspv's own tests, behaviour on the kernels, and the pointer casts that llc still needs.
set -euo pipefail
. .ci/tools.sh
tests="$SHARED/corpus/ll-modern/clspv"
kernels="$SHARED/corpus/kernels"

# These ask for another spelling of the same addresses, or for an alignment to be dropped: see docs/spirv.md.
differs=" implicit_cast unneeded_indices issue-1180 "
# These ask for 32-bit arithmetic, but name no target, so their pointers have 64 bits. They are given one.
needs_target=" issue-1243 issue-1204-top "
runs=0
for name in $(awk '$3 == "yes" { print $1 }' "$tests/INDEX.tsv"); do
    cp "$tests/$name.ll" "$SCRATCH/in.ll"
    [[ "$needs_target" != *" $name "* ]] || sed -i '1i target triple = "spirv32-unknown-vulkan"' "$SCRATCH/in.ll"
    while read -r line; do
        case "$line" in
        *clspv-opt*)
            options=$(grep -oE 'untyped-pointers|spv-version=[0-9.]+' <<<"$line" | paste -sd';' || true)
            "$SHADERKILN" opt "$SCRATCH/in.ll" -o "$SCRATCH/out.ll" --quiet --passes "simplify-pointer-bitcast<$options>"
            ;;
        *FileCheck*)
            prefix=$(grep -oP 'check-prefix=\K\w+' <<<"$line" || echo CHECK)
            if opt-22 -S -passes=verify "$SCRATCH/out.ll" | FileCheck-22 --check-prefix="$prefix" "$tests/$name.ll" 2>"$SCRATCH/log"; then
                [[ "$differs" != *" $name "* ]] || fail "$name passes now, and is listed as differing"
                runs=$((runs + 1))
            else
                [[ "$differs" == *" $name "* ]] || fail "$(cat "$SCRATCH/log")"
            fi
            ;;
        esac
    done < <(grep '^; *RUN:' "$tests/$name.ll")
done
echo "$runs runs of clspv's tests hold"
[ "$runs" -ge 45 ]

for input in "$tests/reference-wrong" "$kernels"/clang{18,19,22}; do
    out="$SCRATCH/$(basename "$input")"
    "$SHADERKILN" opt "$input" -o "$out" --passes simplify-pointer-bitcast --verify
    # LLVM 22 reads older bitcode, but not all older text.
    find "$out" -type f \( -name '*.bc' -o -path '*/reference-wrong/*' \) -print0 | xargs -0 -P2 -n1 opt-22 -mtriple=spirv64 -disable-output -passes=verify
done
grep -q 'alloca \[16 x i8\], align 16' "$SCRATCH/reference-wrong/alloca_alignment.ll" || fail "a slot lost its alignment"

# The kernels that clspv's pass gets right. It leaves no address that builds on another, and needs 118 casts.
casts=0
for module in $(awk '$1 ~ /clang22.*\.spir\.O2/ && $2 == "ok" { print $1 }' "$kernels/REFERENCE.tsv"); do
    text="$SCRATCH/${module%.bc}.ll"
    llc-22 -O0 -mtriple=spirv32 -stop-after=emit-intrinsics "$text" -o "$SCRATCH/out.mir"
    casts=$((casts + $(grep -c '= call .*spv.ptrcast' "$SCRATCH/out.mir" || true)))
    awk '/^define/ { delete geps }
        $3 == "getelementptr" { match($0, /, ptr[^%@]*[%@][^,]+/); n = split(substr($0, RSTART, RLENGTH), words, " ")
                                if (words[n] in geps) exit 1; geps[$1] }' "$text" || fail "$module has a chain left"
done
echo "$casts pointer casts"
[ "$casts" -le 100 ]
