#!/bin/sh
# `npm run prepare`: generates the files that git does not hold.
set -e

# To install from a git URL, npm runs `npm install` in a temporary clone, with this variable set.
# It then runs this script a second time.
[ -z "$_PACOTE_NO_PREPARE_" ] || exit 0

sh scripts/build.sh viewer png_files
# A checkout runs from the source, and needs no lib/.
[ "$npm_command" = ci ] || sh scripts/build.sh lib

# An install in a developer's checkout also gets the tools that .npmrc leaves out.
case "$npm_command $npm_config_user_agent" in
  "ci npm/"* | "install npm/"*)
    [ "$INIT_CWD" -ef . ] || exit 0
    # With scripts enabled, this install would run `prepare` again.
    npm install --workspaces --no-save --no-audit --no-fund --ignore-scripts
    npm rebuild --workspaces bun deno workerd
    ;;
esac
