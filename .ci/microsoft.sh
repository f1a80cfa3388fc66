# Sourced by checks that need Wine, or Microsoft's compiler and validator. All of it comes from packages.
microsoft_tools=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../tools")
microsoft_cache="${XDG_CACHE_HOME:-$HOME/.cache}/shaderkiln-ci"
. "$microsoft_tools/../.ci/tools.sh"

# use_wine: after this, `wine PROGRAM.exe` and `x86_64-w64-mingw32-gcc` work.
use_wine() {
    debian x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
    debian /usr/lib/wine/wine64 wine64
    debian wine wine
    # No prompts for Mono or Gecko, and no debugger that waits after a crash.
    export WINEPREFIX="$microsoft_cache/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe="
    mkdir -p "$WINEPREFIX"
    # Wine's server and services would keep open the pipes of whichever program started them, so they start here. They
    # end ten minutes after the last program. The first command fails if the server is running already.
    wineserver -p600 </dev/null &>/dev/null || true
    wineboot </dev/null &>/dev/null || fail "Wine did not start"
}

# use_dxc [retail]: after this, `dxc_jobs` and the tools that import microsoft.py work.
#
# The libraries are those in Microsoft's own wheel of ONNX Runtime: a compiler with validator 1.10, and the retail
# validator 1.8, which `retail` chooses. A native build of DXC is faster, and is used if DXC_BIN names its `bin` folder.
use_dxc() {
    local version=1.27.0 source="$microsoft_tools/dxc_driver.c" folder driver compiler
    folder="$microsoft_cache/dxc-$version"
    driver="$folder/driver-$(cksum <"$source" | cut -d ' ' -f 1)"
    mkdir -p "$folder"
    if [ -n "${DXC_BIN:-}" ] && [ $# -eq 0 ]; then
        [ -x "$driver" ] || cc -O1 -Wall -Werror "$source" -o "$driver" -ldl
        compiler="$DXC_BIN/../lib/libdxcompiler.so"
        export DXC_DRIVER="${driver@Q} ${compiler@Q} ${compiler@Q}"
        return
    fi
    use_wine
    if [ ! -e "$folder/dxil.dll" ]; then
        python3 -m venv "$folder/python"
        "$folder/python/bin/pip" install --quiet --no-deps --only-binary :all: --platform win_amd64 \
            --python-version 3.12 --target "$folder/wheel" "onnxruntime-webgpu==$version" >&2
        mv "$folder"/wheel/onnxruntime/capi/{dxcompiler,dxil}.dll "$folder"
        rm -r "$folder/python" "$folder/wheel"
    fi
    driver+=.exe
    [ -e "$driver" ] || x86_64-w64-mingw32-gcc -O1 -Wall -Werror "$source" -o "$driver"
    export DXC_DRIVER="wine ${driver@Q} dxcompiler.dll $([ "${1:-}" = retail ] && echo dxil || echo dxcompiler).dll"
}

# dxc_jobs: runs the jobs on its standard input, such as `compile a.hlsl a.dxil -T cs_6_0 -O3` or `validate a.dxil`.
dxc_jobs() {
    "$microsoft_tools/microsoft.py"
}
