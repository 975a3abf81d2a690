#!/usr/bin/env bash
# Runs a TypeScript file of the project, which Node 18 cannot do by itself.
set -euo pipefail
cd "$(dirname "$0")/.."

bundle=build/js/${1%.ts}.mjs
node_modules/.bin/esbuild "$1" --bundle --platform=node --format=esm --sourcemap --log-level=warning \
  --external:ws --external:playwright-core --outfile="$bundle"
exec node --enable-source-maps "$bundle" "${@:2}"
