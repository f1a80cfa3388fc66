#!/bin/bash
# Modern modules survive --passes none, as bitcode and as text and from one form to the other: opt-22 prints the same.
# What came from clang 15 and 16 can still be read by them.
set -euo pipefail
. .ci/tools.sh
for version in 15 16; do
    debian "clang-$version" "clang-$version"
    debian "llvm-dis-$version" "llvm-$version"
done

mkdir -p "$SCRATCH/in/own"
cp -r "$SHARED/corpus/kernels" "$SHARED/corpus/ll-modern" "$SCRATCH/in"
cp corpora/formats/clang/*.bc corpora/formats/listings/modern-*.ll "$SCRATCH/in/own"
chmod -R u+w "$SCRATCH/in"
cd "$SCRATCH"
for listing in in/own/*.ll; do llvm-as-22 "$listing"; done
for version in 15 16; do
    mkdir "in/clang$version"
    for source in "$SHARED"/corpus/kernels-src/*.cl; do
        out="in/clang$version/$(basename "$source" .cl).bc"
        standard=$([[ $source == *generic* ]] && echo CL2.0 || echo CL1.2)
        "clang-$version" "-cl-std=$standard" --target=spir64 -O2 -g -w -emit-llvm -c "$source" -o "$out"
        "llvm-dis-$version" "$out"
    done
done

# Each form in a tree of its own, since converting gives a.bc and a.ll one name.
for form in bc ll; do
    mkdir "$form"
    (cd in && find . -name "*.$form" | tar -cT -) | tar -xC "$form"
    for emit in bc ll; do
        "$SHADERKILN" opt "$form" -o "$form-$emit" --passes none --emit "$emit" 2>&1 | tee summary | sed -n 1p
        ! grep -q "passed through" summary || fail "a module was not read: $(cat summary)"
    done
done

# LLVM 22 cannot read the name that older text has for the convention of kernels, so it gets the new one.
content() {
    if [[ $1 == *.ll ]]; then sed s/DW_CC_LLVM_OpenCLKernel/DW_CC_LLVM_DeviceKernel/ "$1"; else cat "$1"; fi
}
shown() { opt-22 -S --disable-verify 2> >(grep -v "failed to create target machine" >&2) | sed '/^;/d; s/ *; preds = .*//'; }
# It takes old bitcode, unlike old text, to touch no target memory.
without_target_memory() { sed -E 's/, target_mem[01]: none//g' <<<"$1"; }
# It fills in a missing data layout only for text, so its own conversion is the model for ours.
compare() {
    local form=${1##*.} name=${1%.*} other=bc convert="llvm-as-22 --disable-verify" before same model crossed
    [ "$form" = ll ] || { other=ll && convert=llvm-dis-22; }
    before=$(content "$form/$1" | shown) && same=$(content "$form-$form/$1" | shown) &&
        model=$(content "$form/$1" | $convert | shown) && crossed=$(content "$form-$other/$name.$other" | shown) &&
        diff <(echo "$before") <(echo "$same") &&
        diff <(without_target_memory "$model") <(without_target_memory "$crossed") ||
        { echo "$1 differs" && return 1; }
}
export -f content shown without_target_memory compare
(cd in && find . -name '*.bc' -o -name '*.ll') | tee modules |
    xargs -P "$(nproc)" -n 32 bash -o pipefail -c 's=0; for module; do compare "$module" || s=1; done; exit $s' _
echo "$(wc -l <modules) modules are the same to opt-22"

for version in 15 16; do
    for module in {bc,ll}-{bc,ll}/"clang$version"/*; do "opt-$version" -disable-output "$module"; done
done
