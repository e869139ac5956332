# shellcheck shell=bash

# environment FOLDER PACKAGE...  Makes one from conda-forge, unless it was made from the same packages.
environment() {
    [[ -f $1/asked && $(<"$1/asked") == "${*:2}" ]] && return
    rm -rf "$1"
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@" || {
        echo "micromamba could not make $1 from: ${*:2}" >&2
        return 1
    }
    echo "${*:2}" >"$1/asked"
}
