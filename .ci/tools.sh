# Sourced by checks that need a program which the machine may lack.

# conda NAME PACKAGE...: installs packages from conda-forge, once, and prints their prefix.
conda() {
    local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/shaderkiln-ci/$1"
    shift
    if [ ! -e "$prefix/installed" ]; then
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 || return
        touch "$prefix/installed"
    fi
    echo "$prefix"
}

# debian PROGRAM PACKAGE: installs a package of Debian's, unless its program is there.
debian() {
    command -v "$1" >/dev/null || { apt-get update -qq && apt-get install -qq --no-install-recommends "$2"; } >&2
}

fail() {
    echo "$*" >&2
    exit 1
}
