# shellcheck shell=bash
# What the scripts in this folder share: system packages, builds, and the environments in the
# cache folder. Progress goes to stderr, so stdout carries only a script's result.
#
# Bash ignores `set -e` in a function whose status is tested, so steps are chained with &&.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=$(realpath -ms "${OPCONFORM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/opconform}")
TOOLS=$CACHE/tools
JOBS=$(nproc)

# shellcheck disable=SC2034  # the scripts that source this file read these
{
    PINNED_TORCH=2.14.1
    BUILD_PACKAGES=(build-essential cmake ninja-build pkg-config libglib2.0-dev libsqlite3-dev
        libcsv-dev libjansson-dev)
    TEST_PACKAGES=(git libcriterion-dev libze-dev clang-format clang-tidy shellcheck)
    # Inductor compiles its kernels against the headers in python3-dev.
    PYTHON_PACKAGES=(python3 python3-venv python3-dev ca-certificates)
}

say() {
    printf 'ci/%s: %s\n' "${0##*/}" "$*" >&2
}

# die EXIT_CODE MESSAGE. The codes are the program's: 2 for bad usage, 3 for the environment.
die() {
    say "${@:2}"
    exit "$1"
}

# Prints the calling script's opening comment and exits, if an argument asks for help.
answer_help() {
    local argument
    for argument; do
        if [[ $argument == -h || $argument == --help ]]; then
            sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
            exit 0
        fi
    done
}

have() {
    command -v "$1" >/dev/null
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2
}

install_packages() {
    if ! have apt-get; then
        say "no apt-get here; assuming the equivalents of these Debian packages: $*"
        return
    fi
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || have sudo || die 3 "no sudo here; as root, run: apt-get install ${missing[*]}"

    say "installing ${missing[*]}"
    # One dead package source fails the update, yet the others may have all that we need.
    apt_get update || say "apt-get update failed; trying the package lists at hand"
    apt_get install -y --no-install-recommends "${missing[@]}" ||
        die 3 "cannot install ${missing[*]}"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local generator=()
    # CMake refuses to change the generator of a folder that was configured by hand.
    if [[ ! -f $1/CMakeCache.txt ]] && have ninja; then
        generator=(-G Ninja)
    fi
    cmake "${generator[@]}" -S "$ROOT" -B "$@" >/dev/null
}

# build FOLDER [CMAKE_OPTION...]
build() {
    configure "$@" && cmake --build "$1" --parallel "$JOBS" >&2
}

# with_lock FOLDER COMMAND...: scripts that want the same environment take turns.
with_lock() {
    if ! mkdir -p "$CACHE" 2>/dev/null || [[ ! -w $CACHE ]]; then
        die 3 "cannot write to $CACHE; set OPCONFORM_CACHE to another folder"
    fi
    (
        flock -n 9 || { say "waiting for another install into $1" && flock 9; } || exit 3
        "${@:2}"
    ) 9>"$1.lock"
}

make_venv() {
    install_packages "${PYTHON_PACKAGES[@]}" && python3 -m venv "$1" >&2
}

# pip_install ENVIRONMENT ARGUMENT...
pip_install() {
    PIP_ROOT_USER_ACTION=ignore "$1/bin/python" -I -m pip install --quiet \
        --disable-pip-version-check "${@:2}" >&2
}

# The copy of the requirements is made last: it marks the venv as whole and names its versions.
tools_are_current() {
    [[ -x $TOOLS/bin/python ]] && cmp -s "$ROOT/ci/requirements.txt" "$TOOLS/requirements.txt"
}

update_tools() {
    tools_are_current && return
    say "installing the test and lint tools into $TOOLS"
    make_venv "$TOOLS" && pip_install "$TOOLS" -r "$ROOT/ci/requirements.txt" &&
        cp "$ROOT/ci/requirements.txt" "$TOOLS/requirements.txt"
}

# Installs everything but PyTorch that the tests and linters need.
install_tools() {
    install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${PYTHON_PACKAGES[@]}"
    tools_are_current || with_lock "$TOOLS" update_tools ||
        die 3 "cannot install ci/requirements.txt, which needs Python 3.10 or later"
}
