#!/bin/bash
# Every DXIL module goes to text and back with its behaviour kept, and DXC reads the text and the bitcode made from it.
set -euo pipefail
. .ci/tools.sh
cd "$SCRATCH"
for folder in cache dxil raw; do
    "$SHADERKILN" opt "$SHARED/corpus/$folder" -o "text/$folder" --passes none --emit ll --quiet
    "$SHADERKILN" opt "text/$folder" -o "back/$folder" --passes none --emit bc --quiet
    "$SHARED/judge/judge" same "$SHARED/corpus/$folder" "back/$folder" --runs 2 | tail -1
done
"$SHADERKILN" opt back -o again --passes none --emit ll --quiet
diff -r text again || fail "the text changes on its way through bitcode"

if [ -z "${DXC_BIN:-}" ]; then
    echo "skipped: reading the text with DXC, since DXC_BIN is not set"
    exit
fi
# A listing of DXC's, with its header and comments, is the same module as its container. With debug info it shows the
# container's other module, and only has to be read.
mkdir -p listings/{debug,stripped}
for shader in "$SHARED"/corpus/cache/{debug,stripped}/*.dxil; do
    name=${shader#"$SHARED/corpus/cache/"}
    "$DXC_BIN/dxc" -dumpbin "$shader" -Fc "listings/${name%.dxil}.ll" >/dev/null
done
"$SHADERKILN" opt listings -o text/listings --passes none --emit ll --quiet
"$SHADERKILN" opt listings -o back/listings --passes none --emit bc --quiet
diff -r -x '*.tsv' text/listings/stripped text/cache/stripped || fail "a listing is read as another module"

mkdir tests
for test in "$SHARED"/corpus/ll-dxil/*/*.ll; do cp "$test" "tests/$(basename "$(dirname "$test")")-$(basename "$test")"; done
"$SHADERKILN" opt tests -o text/tests --passes none --quiet
"$SHADERKILN" opt tests -o back/tests --passes none --emit bc --quiet
# DXC must see one module in both forms. It writes comments that follow the order of uses.
compare() {
    local text bitcode
    text=$("$DXC_BIN/opt" -S -disable-verify <"text/$1") && bitcode=$("$DXC_BIN/opt" -S -disable-verify <"back/${1%.ll}.bc") &&
        diff <(sed 's/; preds = .*//' <<<"$text") <(sed 's/; preds = .*//' <<<"$bitcode") || { echo "$1 differs" && return 1; }
}
export -f compare
(cd text && find . -name '*.ll') | tee modules |
    xargs -P "$(nproc)" -n 64 bash -c 's=0; for module; do compare "$module" || s=1; done; exit $s' _
echo "DXC reads $(wc -l <modules) modules, the same from text and from bitcode"
