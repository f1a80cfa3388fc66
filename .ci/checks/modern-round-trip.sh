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

# content FILE VERSION. LLVM 22 cannot read the name that older releases print for the convention of kernels. An empty
# name at the head only marks our text as modern, and would keep LLVM from making one up as it does for the input.
content() {
    [[ $1 == *.ll ]] || { cat "$1"; return; }
    local edits=(-e '1{/^source_filename = ""$/d}')
    [ "$2" != 22 ] || edits+=(-e s/DW_CC_LLVM_OpenCLKernel/DW_CC_LLVM_DeviceKernel/)
    sed "${edits[@]}" "$1"
}
shown() {
    "opt-$1" -S --disable-verify 2> >(grep -v "failed to create target machine" >&2) | sed '/^;/d; s/ *; preds = .*//'
}
# LLVM 22 upgrades old text and old bitcode in different ways. So across forms the model is LLVM's own conversion, in
# the module's own version where we have it, and what is left of that difference is not compared.
settled() { sed -E "/^target datalayout/d; $([ "$1" = ll ] || echo 's/, target_mem[01]: none//g')" | sort; }
compare() {
    local form=${1##*.} name=${1%.*} other=bc version=22 convert before same model crossed
    [[ $name =~ (clang|histogram\.)(1[56]) ]] && version=${BASH_REMATCH[2]}
    convert="llvm-as-$version --disable-verify"
    [ "$form" = ll ] || { other=ll && convert=llvm-dis-$version; }
    before=$(content "$form/$1" 22 | shown 22) && same=$(content "$form-$form/$1" 22 | shown 22) &&
        diff <(echo "$before") <(echo "$same") || { echo "$1 differs" && return 1; }
    # These add nothing to the others, and each start of LLVM is dear.
    [[ $name =~ expected|before|\.O0$ ]] && return
    model=$(content "$form/$1" "$version" | $convert | shown "$version" | settled "$form") &&
        crossed=$(content "$form-$other/$name.$other" "$version" | shown "$version" | settled "$form") &&
        diff <(echo "$model") <(echo "$crossed") || { echo "$1 differs as $other" && return 1; }
}
export -f content shown settled compare
(cd in && find . -name '*.bc' -o -name '*.ll') | tee modules |
    xargs -P "$(nproc)" -n 32 bash -o pipefail -c 's=0; for module; do compare "$module" || s=1; done; exit $s' _
echo "$(wc -l <modules) modules are the same to opt-22"

for version in 15 16; do
    for module in {bc-bc,ll-ll}/"clang$version"/*; do "opt-$version" -disable-output "$module"; done
done
