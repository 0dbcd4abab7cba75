#!/bin/bash
# Installs current releases of the programs that tests and benchmarks drive into .programs/.
# Debian's are years behind what people run. It needs micromamba and npm.
set -euo pipefail
cd "$(dirname "$0")/.."

conda_packages=(
  fish=4.6 fzf=0.73 helix=25.07 ipython=9 nodejs=26 nushell=0.111 nvim=0.12 python=3.15
  starship=1.24 textual=8 tmux=3.6a
)
# conda-forge's Vim links to an older Python, so it gets a prefix of its own.
vim_package=vim=9.2
npm_packages=(@earendil-works/pi-coding-agent@1.12.0 @openai/codex@0.182.0 typescript@7 vite@8)

requested="${conda_packages[*]} $vim_package ${npm_packages[*]}"
[ "$(cat .programs/installed 2>/dev/null)" != "$requested" ] || exit 0
rm -rf .programs
create_prefix() { micromamba create --quiet --yes --channel conda-forge --prefix "$PWD/$1" "${@:2}"; }
create_prefix .programs "${conda_packages[@]}"
create_prefix .programs/vim "$vim_package"
ln -s ../vim/bin/vim .programs/bin/vim
PATH=$PWD/.programs/bin:$PATH \
  npm install --global --prefix .programs --no-audit --no-fund "${npm_packages[@]}"
echo "$requested" >.programs/installed
