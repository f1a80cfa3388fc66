#!/bin/bash
# The command is built for aarch64 and run under qemu, and gives the bytes that x86-64 gives.
set -euo pipefail
. .ci/cross.sh
target=aarch64-unknown-linux-gnu
debian aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
[ -e /usr/aarch64-linux-gnu/include/stdio.h ] || debian aarch64-libc-headers libc6-dev-arm64-cross
debian qemu-aarch64 qemu-user

# The self-checks of a debug build change no output, and are slow under qemu.
export CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc cross build --bin shaderkiln
same_cook qemu-aarch64 -L /usr/aarch64-linux-gnu "$PWD/target/cross/$target/debug/shaderkiln"
