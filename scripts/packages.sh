#!/bin/sh
# Installs the Debian or Ubuntu packages that the named groups need and this machine lacks.
# Usage: packages.sh build|test|strict|fuzz|amdgpu|demo|arm|lint|python|install...
set -eu

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make cmake libarchive-dev zlib1g-dev libhdf5-dev libjansson-dev ;;
    test) echo libcmocka-dev pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers g++ pkg-config locales jq \
        xz-utils zstd bzip2 liblapack-dev libblas-dev libblas-test liblapack-test libclblast-dev python3-numpy \
        libopenmpi-dev openmpi-bin ;;
    strict) echo clang oclgrind ;;
    fuzz) echo clang libclang-rt-dev llvm ;;
    amdgpu) echo clang-14 clang-19 clang-22 lld-19 ;;
    demo) echo dataset-fashion-mnist ;;
    arm)
        echo qemu-user
        [ "$(uname -m)" = aarch64 ] || echo gcc-aarch64-linux-gnu libc6-dev-arm64-cross
        ;;
    python) echo python3-venv ;;
    install) echo git ccache ;;
    lint) echo clang-format clang-tidy shellcheck python3-venv git jq ;;
    *)
        echo "packages.sh: there is no group \"$1\"" >&2
        return 2
        ;;
    esac
}

wanted=$(for group; do packages_of "$group"; done)
if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Their names for what is needed:" >&2
    echo "$wanted" >&2
    exit 0
fi

set --
for package in $wanted; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing with apt-get: $*" >&2
as_root apt-get -qq update || true # one broken source need not stop the others
if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "$@"; then
    echo "These packages could not be installed: $*" >&2
    exit 1
fi
