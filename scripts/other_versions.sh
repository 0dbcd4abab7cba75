#!/bin/bash
# Runs the tests of sessions and shells with other versions of the programs that they drive:
#
#   scripts/other_versions.sh PACKAGE=VERSION…
#
# The packages come from conda-forge, through micromamba. The suite itself drives Debian's
# programs and the current releases.
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || { echo "A package is required, such as fish=3.5." >&2 && exit 2; }
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
micromamba create --quiet --yes --prefix "$directory/env" --channel conda-forge "$@"

# Only the programs that were named, and not those that they depend on.
mkdir "$directory/bin"
for package in "${@/#python/python3}"; do ln -s "$directory/env/bin/${package%%=*}" "$directory/bin"; done
export PATH=$directory/bin:$PWD/node_modules/.bin:$PATH
node scripts/run_tests.ts --runtime deno --runtime bun test/session test/readiness/settle.test.ts
