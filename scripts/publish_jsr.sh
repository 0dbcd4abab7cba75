#!/bin/sh
# `deno publish`, with these arguments. From 2.9.10 on, Deno delegates it to a `jsr` command of
# version 0.16 or later, which it fails to resolve, so this uses the last release that does not.
exec npx --yes deno@2.9.9 publish "$@"
