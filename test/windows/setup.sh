#!/usr/bin/env bash
# Prepares a folder in which Windows' own Node runs under Wine, with both runners installed for it.
# usage: setup.sh FOLDER. It needs Debian or Ubuntu, micromamba and npm, and skips what is there.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
mkdir -p "$1" && cd "$1"
[ ! -e ready ] || exit 0

install_wine() {
  if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-ld >/dev/null; then
    local as_root=()
    [ "$(id -u)" -eq 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends \
      wine wine64 binutils-mingw-w64-x86-64 >/dev/null
  fi
  export WINEPREFIX="$PWD/prefix" WINEDEBUG=-all
  wine winecfg -v win10 >wine.log 2>&1
  # Rollup and esbuild want this library, which Wine 8 lacks. Its one function has an older twin.
  printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >random.def
  x86_64-w64-mingw32-ld --shared --entry=0 random.def \
    -o prefix/drive_c/windows/system32/bcryptprimitives.dll
}

install_wine &
installing=$!
[ -e node/node.exe ] ||
  micromamba create --yes --quiet --platform win-64 --prefix "$PWD/node" --channel conda-forge nodejs=22
cp "$here"/../toolchains/oldest/package{,-lock}.json .
npm ci --os=win32 --cpu=x64 --ignore-scripts --no-audit --no-fund --silent
wait "$installing"

# Wine's cmd.exe cannot follow the shims that npm writes.
shim() { printf '@node "%%~dp0%s" %%*\r\n' "$2" >"$1"; }
shim node/npm.cmd 'node_modules\npm\bin\npm-cli.js'
rm -r node_modules/.bin node/npm && mkdir node_modules/.bin
shim node_modules/.bin/jest.cmd '..\jest\bin\jest.js'
shim node_modules/.bin/vitest.cmd '..\vitest\vitest.mjs'
cp "$here/taskkill.cjs" node/
shim node/taskkill.cmd taskkill.cjs
mkdir -p temp
touch ready
