#!/bin/sh
# Lets `npm start` and `npm test` work in a fresh clone. Its output goes to stderr, not among the data.
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund >&2
