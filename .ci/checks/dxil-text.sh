#!/bin/bash
# Every DXIL module goes to text and back with its behaviour kept, and DXC reads the text and the bitcode made from it.
set -euo pipefail
. .ci/microsoft.sh
use_dxc
cd "$SCRATCH"
for folder in cache dxil raw; do
    "$SHADERKILN" opt "$SHARED/corpus/$folder" -o "text/$folder" --passes none --emit ll --quiet
    "$SHADERKILN" opt "text/$folder" -o "back/$folder" --passes none --emit bc --quiet
    "$SHARED/judge/judge" same "$SHARED/corpus/$folder" "back/$folder" --runs 2 | tail -1
done
"$SHADERKILN" opt back -o again --passes none --emit ll --quiet
diff -r text again || fail "the text changes on its way through bitcode"

# A listing of DXC's, with its header and comments, is the same module as its container. With debug info it shows the
# container's other module, and only has to be read.
mkdir -p listings/{debug,stripped}
for shader in "$SHARED"/corpus/cache/{debug,stripped}/*.dxil; do
    name=${shader#"$SHARED/corpus/cache/"}
    echo "disassemble '$shader' 'listings/${name%.dxil}.ll'"
done | dxc_jobs
"$SHADERKILN" opt listings -o text/listings --passes none --emit ll --quiet
"$SHADERKILN" opt listings -o back/listings --passes none --emit bc --quiet
diff -r -x '*.tsv' text/listings/stripped text/cache/stripped || fail "a listing is read as another module"

mkdir tests
for test in "$SHARED"/corpus/ll-dxil/*/*.ll; do cp "$test" "tests/$(basename "$(dirname "$test")")-$(basename "$test")"; done
"$SHADERKILN" opt tests -o text/tests --passes none --quiet
"$SHADERKILN" opt tests -o back/tests --passes none --emit bc --quiet
# DXC must see one module in both forms. It writes comments that follow the order of uses.
(cd text && find . -name '*.ll') >modules
while read -r module; do
    mkdir -p printed/{text,back}/"${module%/*}"
    echo "print 'text/$module' 'printed/text/$module'"
    echo "print 'back/${module%.ll}.bc' 'printed/back/$module'"
done <modules | dxc_jobs
find printed -name '*.ll' -exec sed -i 's/; preds = .*//' {} +
diff -r printed/{text,back} || fail "DXC reads another module from the text than from the bitcode"
echo "DXC reads $(wc -l <modules) modules, the same from text and from bitcode"
