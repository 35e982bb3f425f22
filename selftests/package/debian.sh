#!/usr/bin/env bash
# The package that CPack makes. ci/test-fresh installs it in a bare Debian.
# shellcheck source=selftests/package/common.sh
source "$(dirname "$0")/common.sh"

passes cpack --config "$build/CPackConfig.cmake" -B "$work/deb"
package=$(echo "$work"/deb/kernelcheck_*.deb)
passes dpkg-deb --field "$package" Depends
for dependency in libc6 libhwy1 libhwy-dev libgmock-dev librapidcheck-dev clang-19; do
  said "(^|, )$dependency(,| |\$)"
done
passes apt-get install --simulate "$package"

dpkg-deb --extract "$package" "$work/root"
passes cmake -S quickstart -B build -DCMAKE_PREFIX_PATH="$work/root/usr"
passes cmake --build build
passes ctest --test-dir build --no-tests=error
said '^cpu +1 +0 +0 '
