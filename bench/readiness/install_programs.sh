#!/bin/bash
# Installs the programs of the readiness corpus that the test suite does not need, into the prefix
# $LIVEPTY_CORPUS_PREFIX (default: bench/readiness/.programs). Requires Debian, micromamba and npm.
set -euo pipefail
prefix=${LIVEPTY_CORPUS_PREFIX:-$(cd "$(dirname "$0")" && pwd)/.programs}

debian=(
  btop dc dialog dtach dvtm elvish entr fdisk gnuplot-nox guile-3.0 inetutils-telnet kakoune
  ksh93u+m lf lftp lynx mksh mosh ncdu netcat-openbsd pgcli ptpython python3-pudb ranger
  redis-server rlwrap sbcl screen socat tcsh tig tnftp vifm visidata w3m xonsh
)
conda=(cookiecutter elixir erlang lazygit lldb lua micro php ruby watchexec zellij)
npm=(@inquirer/prompts coffeescript enquirer mocha nodemon plop prompts tsx vitest ws wscat)

mkdir -p "$prefix/debian/archives/partial" "$prefix/npm"
# The packages are unpacked, not installed, so the system stays unchanged.
apt-get install --yes --quiet=2 --download-only --no-install-recommends \
  -o Dir::Cache::archives="$prefix/debian/archives" "${debian[@]}"
for archive in "$prefix"/debian/archives/*.deb; do dpkg --extract "$archive" "$prefix/debian"; done

[ -d "$prefix/conda" ] && action=install || action=create
micromamba "$action" --yes --prefix "$prefix/conda" --channel conda-forge "${conda[@]}"
npm install --prefix "$prefix/npm" --no-audit --no-fund "${npm[@]}"
