#!/bin/sh
# `npm run check`: every static check. All of them run, even after one has failed.
failed=0
check() {
  echo "deno $*"
  deno "$@" || failed=1
}

check fmt --check
check lint
check check --quiet --doc mod.ts 'ffi/**/*.ts' 'src/**/*.ts' '!src/viewer/page'
# The page is checked alone, so that the browser's types reach no other code.
check check --quiet src/viewer/page/main.ts
check check --quiet examples/
check check --quiet --doc-only README.md 'docs/**/*.md'
check doc --lint mod.ts src/*/mod.ts
check run -A scripts/api_docs.ts --check
echo "deno publish --dry-run"
sh scripts/publish_jsr.sh --quiet --dry-run --allow-dirty || failed=1
exit $failed
