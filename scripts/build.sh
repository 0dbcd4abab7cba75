#!/bin/sh
# Runs scripts/build_NAME.ts for each argument, on the runtime of the package manager in use, so
# that a machine needs only one of the three.
set -e
case $npm_config_user_agent in
  bun/*) runtime=bun ;;
  deno/*) runtime="deno run -A" ;;
  *) runtime=node ;;
esac
for name in "$@"; do $runtime "scripts/build_$name.ts"; done
