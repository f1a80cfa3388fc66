#!/bin/bash
# The kernels' SPIR-V, executed on PoCL: through our passes it writes the same bytes as straight from llc.
set -euo pipefail
. .ci/tools.sh
pocl=$(conda pocl pocl-cpu ocl-icd)
# With one compute unit the work groups run in order, so atomic operations give the same result each time.
export LD_LIBRARY_PATH="$pocl/lib" OCL_ICD_VENDORS="$pocl/etc/OpenCL/vendors" POCL_CACHE_DIR="$SCRATCH/pocl"
export POCL_CPU_MAX_CU_COUNT=1
kernels="$SHARED/corpus/kernels/clang22"
tools/run_spirv.py "$SHADERKILN" "$kernels"/*.spirv64.O[02].bc --jobs "$(nproc)" \
    --after none --after default --after simplify-pointer-bitcast

# An optimizer that gets one shift wrong must not pass.
cat >"$SCRATCH/faulty" <<'FAULTY'
#!/bin/bash
llvm-dis-22 "$2" -o - | sed 's/lshr i32/ashr i32/' | llvm-as-22 -o "$SCRATCH/planted.bc"
exec "$SHADERKILN" opt "$SCRATCH/planted.bc" "${@:3}"
FAULTY
chmod +x "$SCRATCH/faulty"
tools/run_spirv.py "$SCRATCH/faulty" "$kernels/crc_table.spirv64.O2.bc" --after none >"$SCRATCH/log" || true
grep -q "bytes differ" "$SCRATCH/log" || fail "a planted fault was not found: $(cat "$SCRATCH/log")"
