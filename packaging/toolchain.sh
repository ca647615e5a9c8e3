# Sourced by start.sh and test.sh, from the top folder.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/binpoint

# usage: conda_environment FOLDER PACKAGE...
# Installs the packages from conda-forge, unless the folder was last given the same ones.
conda_environment() {
    folder=$1
    shift
    [ "$(cat "$folder/binpoint-packages" 2>/dev/null)" != "$*" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, to install packages from conda-forge: see https://mamba.readthedocs.io" >&2
        exit 1
    fi
    [ -d "$folder/conda-meta" ] && verb=install || verb=create
    echo "Installing into $folder: $*"
    micromamba $verb -y -q -p "$folder" --override-channels -c conda-forge "$@"
    echo "$*" >"$folder/binpoint-packages"
}

# usage: set_up_toolchain [test]
# Debian 12 gets its own packages. Any other Linux, or BINPOINT_TOOLCHAIN=conda, gets an environment that needs no root.
set_up_toolchain() {
    if [ "${BINPOINT_TOOLCHAIN:-}" != conda ] && grep -qs '^12\.' /etc/debian_version; then
        packaging/install-packages.sh packaging/packages.txt ${1:+packaging/packages-test.txt}
        return
    fi
    conda_environment "$cache/toolchain" $(sed 's/#.*//' packaging/conda.txt ${1:+packaging/conda-test.txt})
    export PATH="$cache/toolchain/bin:$PATH" CMAKE_PREFIX_PATH="$cache/toolchain"
}
