# shellcheck shell=bash
# Sourced by the scripts beside it, which are given the source and build folders. Each uses
# kernelcheck from a copy of the examples, in a folder outside the checkout.
set -euxo pipefail
source=$1 build=$2
unset KC_BACKENDS KC_REQUIRE
export KC_CACHE=$build/kernel-cache

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$source/examples" "$work/my café"
cd "$work/my café"

# These leave what the command printed in $work/log.
passes() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && return 1; }; }
fails() { if "$@" >"$work/log" 2>&1; then cat "$work/log" && return 1; fi; }
said() { grep -E -- "$1" "$work/log" || { cat "$work/log" && return 1; }; }
