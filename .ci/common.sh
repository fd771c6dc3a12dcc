# Sourced by every stage: stops at the first error, enters the checkout, and gives the installers.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
tools=${XDG_CACHE_HOME:-$HOME/.cache}/ingot-ci

fail() {
    echo "error: $*" >&2
    exit 1
}

# need_debian PACKAGE...: installs those that are missing.
need_debian() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
    echo "installing ${missing[*]}"
    "${apt[@]}" update
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_conda NAME ARGUMENT...: installs packages from conda-forge in $tools/NAME, once.
need_conda() {
    local prefix=$tools/$1
    shift
    [ "$(cat "$prefix/.installed" 2>/dev/null)" != "$*" ] || return 0
    command -v micromamba >/dev/null || fail "install micromamba, which is needed for: $*"
    echo "installing $*"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
    echo "$*" >"$prefix/.installed"
}

# quietly COMMAND...: shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$* failed:"$'\n'"$output"
}

# link_cargo_dir DIR: has the CMake build of Ingot in DIR use the checkout's target folder, and so
# not compile again what an earlier stage compiled.
link_cargo_dir() {
    mkdir -p "$1" "$CARGO_TARGET_DIR"
    ln -sfn "$CARGO_TARGET_DIR" "$1/cargo"
}

# need_clang_cl: installs what tools/clang-cl/cc needs, and names that compiler in $clang_cl.
need_clang_cl() {
    need_debian clang-tools-19 lld-19 g++-mingw-w64-x86-64-posix
    clang_cl=$root/.ci/tools/clang-cl/cc
}

# need_taskflow: installs Taskflow, and names its headers in TASKFLOW_INCLUDE.
need_taskflow() {
    [ -z "${TASKFLOW_INCLUDE:-}" ] || return 0
    need_conda taskflow --no-deps taskflow=4.0
    export TASKFLOW_INCLUDE=$tools/taskflow/include
}

# need_cross_rust: installs a Rust with the targets that it names below. Its programs are in $bin, and
# `env "${rust[@]}"` builds with it, into $cross_dir. With conda-forge's toolchain, that also shows
# that the oldest supported Rust builds Ingot.
need_cross_rust() {
    local version
    host=x86_64-unknown-linux-gnu windows=x86_64-pc-windows-msvc arm=aarch64-unknown-linux-gnu
    mac=aarch64-apple-darwin wasm=wasm32-unknown-unknown
    if command -v micromamba >/dev/null; then
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml).0
        need_conda rust --no-deps {rust,rust-std-{$host,$windows,$arm,$mac,$wasm}}="$version"
        bin=$tools/rust/bin
    else
        rustup target add $windows $arm $mac $wasm
        bin=$(rustc --print sysroot)/bin
    fi
    cross_dir=$CARGO_TARGET_DIR/platforms/cargo
    rust=("CARGO=$bin/cargo" "RUSTC=$bin/rustc" "CARGO_TARGET_DIR=$cross_dir")
}
