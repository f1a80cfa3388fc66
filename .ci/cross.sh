# Sourced by the checks that build for another system. No package has a standard library for them that matches every
# toolchain, so it is built from its source.
. .ci/tools.sh

# rust_sources: prints the folder of the standard library's source.
rust_sources() {
    local version
    version=$(rustc --version | cut -d ' ' -f 2)
    echo "$(conda "rust-src-$version" --no-deps "rust-src=$version")/lib/rustlib/src/rust/library"
}

# cross COMMAND ARGUMENT...: runs a command of cargo's for $target. Nothing is optimized, to keep the build short.
cross() {
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$(rust_sources) \
        CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_INCREMENTAL=false \
        cargo "$1" --quiet --locked -Z build-std --target "$target" --target-dir target/cross "${@:2}"
}

# same_cook RUNNER...: the command that RUNNER starts must give the bytes that $SHADERKILN gives.
same_cook() {
    local files=0 folder flags
    while read -r folder flags; do
        rm -rf "$SCRATCH"/{in,here,there}
        cp -r "$folder" "$SCRATCH/in"
        (cd "$SCRATCH" && "$SHADERKILN" opt in -o here --quiet $flags && "$@" opt in -o there --quiet $flags </dev/null)
        diff -r "$SCRATCH"/{here,there}
        ! diff -rq "$SCRATCH"/{in,here} >/dev/null || fail "nothing in $folder changed, so this shows nothing"
        files=$((files + $(find "$SCRATCH/there" -type f | wc -l)))
    done <<END
$SHARED/corpus/cache/o3 --shard 1/8 --strip reflection
$SHARED/corpus/cache/od --shard 1/8
$SHARED/corpus/cache/mesa --shard 1/4 --strip reflection --sign
$SHARED/corpus/raw --shard 1/4 --emit ll
$SHARED/corpus/dxbc --shard 1/4 --convert-dxbc
corpora/secrets --strip debug,reflection
corpora/samples --verify
corpora/formats/clang --strip debug
END
    echo "$target gave the same bytes for $files files"
}
