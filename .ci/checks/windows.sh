#!/bin/bash
# The command, the tests and the C library are built for Windows and run under Wine, and give the bytes that Linux gives.
set -euo pipefail
. .ci/microsoft.sh
. .ci/cross.sh
target=x86_64-pc-windows-gnu
built="$PWD/target/cross/$target/debug"
use_wine

# What a packaged standard library would have brought: the two objects that start and end every program.
support="$PWD/target/cross/windows-support"
mkdir -p "$support"
for object in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 rustc --target $target --emit obj -o "$support/$object.o" "$(rust_sources)/rtstartup/$object.rs"
done
# Wine 8 lacks the library from which Rust takes random numbers.
x86_64-w64-mingw32-gcc -shared -o "$support/bcryptprimitives.dll" -x c - -ladvapi32 <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
END
export WINEPATH="Z:$support;Z:$built" CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L $support"

cross test --tests
same_cook wine "$built/shaderkiln.exe"

# Two names that differ only in case can lie in one folder, as here, but not in the output.
mkdir "$SCRATCH/cases"
cp corpora/secrets/named.dxil "$SCRATCH/cases/a.dxil"
cp corpora/secrets/padded.dxil "$SCRATCH/cases/A.dxil"
(cd "$SCRATCH" && ! wine "$built/shaderkiln.exe" opt cases -o one 2>log && grep "would both land on" log) ||
    fail "a.dxil and A.dxil were not refused"

cross rustc --lib --no-default-features --crate-type cdylib
x86_64-w64-mingw32-gcc -std=c99 -Wall -Wextra -Werror -I include tools/cook/c/main.c "$built/shaderkiln.dll" \
    -o "$SCRATCH/cooker.exe"
cp corpora/secrets/pdb_in_private.dxil "$SCRATCH/in.dxil"
cd "$SCRATCH"
wine cooker.exe in.dxil there.dxil strip debug,reflection
"$SHADERKILN" opt in.dxil -o here.dxil --strip debug,reflection --quiet
cmp here.dxil there.dxil
