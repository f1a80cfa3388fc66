#!/bin/bash
# Our output passes through Proton's translator wherever its input did, and computes the same on lavapipe.
set -euo pipefail
. .ci/microsoft.sh
# The least counts below are those of the packaged compiler.
DXC_BIN= use_dxc
debian cmake cmake
debian g++ g++
debian clang-22 clang-22
vulkan=$(conda vulkan mesa-lavapipe spirv-tools libvulkan-loader)

# dxil-spirv takes three minutes to build, so the build is kept between runs.
export CARGO_TARGET_DIR="${XDG_CACHE_HOME:-$HOME/.cache}/shaderkiln-ci/runner" LIBCLANG_PATH=/usr/lib/llvm-22/lib
(
    cd tools/runner/.crate
    cargo fmt --check
    cargo build --quiet --locked --release
    cargo clippy --quiet --locked --release --all-targets -- -D warnings
)
export GALLIVM_PERF=nopt
runner="$CARGO_TARGET_DIR/release/shaderkiln-runner"

# optimize INPUT: writes the optimized and converted shaders to $out.
optimize() {
    echo "${1#"$SCRATCH"/}"
    out=$(mktemp -d -p "$SCRATCH")
    "$SHADERKILN" opt "$1" -o "$out" --include '*.dxil' --include '*.dxbc' --convert-dxbc --quiet
}

# compare INPUT LEAST OPTION...: no output fails whose input works, and at least LEAST work.
compare() {
    optimize "$1"
    "$runner" compare "$1" "$out" --prefix "$vulkan" "${@:3}" | tee "$SCRATCH/log"
    [ "$(tail -n 1 "$SCRATCH/log" | cut -d ' ' -f 1)" -ge "$2" ] || fail "fewer than $2 shaders work"
}

compare "$SHARED/corpus/cache" 1760
# These five fail in the same way when Microsoft's converter converts them: see docs/execution.md.
cp -r --no-preserve=mode "$SHARED/corpus/dxbc" "$SCRATCH/corpus"
rm "$SCRATCH"/corpus/dxilconv/{raw_buf1,regression-ConsumeStructuredBuffer,uav_typed_load_store2}.dxbc \
    "$SCRATCH"/corpus/vkd3d-proton/sparse-buffer_feedback_ld_{raw,structured}.dxbc
compare "$SCRATCH/corpus" 1025
compare "$SHARED/corpus/flow" 400 --execute
compare "$SHARED/cases/flow" 4 --execute

mkdir "$SCRATCH/text" "$SCRATCH/nvapi"
for case in "$SHARED"/cases/flow/*.ll; do
    echo assemble "$case" "$SCRATCH/text/$(basename "$case" .ll).dxil"
done | dxc_jobs
compare "$SCRATCH/text" 2
for kind in dxil dxbc; do
    cp "$SHARED/cases/consumers/nv_mailbox.$kind" "$SCRATCH/nvapi/from_$kind.$kind"
done
compare "$SCRATCH/nvapi" 2 --nvapi 127

# Fresh programs. About one in 1,400 fails from -Od, so the seed is fixed; set FLOW_SEED to try others.
seed=${FLOW_SEED:-310000}
"$runner" generate dxbc "$SCRATCH/dxbc" --seed "$seed" --count 100
compare "$SCRATCH/dxbc" 99 --execute --seconds 3
for build in "hlsl -O3" "hlsl -Od" "wave -O3"; do
    read -r kind level <<<"$build"
    "$runner" generate "$kind" "$SCRATCH/$kind$level" --seed "$seed" --count 100
    # DXC refuses its own code for about one program in 200. The least count below bounds that.
    for source in "$SCRATCH/$kind$level"/*.hlsl; do
        echo compile "$source" "${source%.hlsl}.dxil" -T cs_6_0 "$level"
    done | dxc_jobs 2>/dev/null || true
    # In a quarter of the -O3 programs it leaves integers of odd widths, which later validators refuse.
    for shader in "$SCRATCH/$kind$level"/*.dxil; do
        "$SHADERKILN" check "$shader" &>/dev/null || rm "$shader"
    done
    compare "$SCRATCH/$kind$level" 55 --execute --seconds 3
done

# The runner must notice a wrong value: two programs of the corpus do not compute the same.
set -- "$SHARED"/corpus/flow/o3/*.dxil
("$runner" compare "$1" "$2" --prefix "$vulkan" --execute || true) | grep "wrong value" || fail "a wrong value went unseen"
