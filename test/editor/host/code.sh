#!/bin/sh
# Stands where @vscode/test-electron expects desktop VS Code.
exec node --require tsx/cjs "$(dirname "$0")/launcher.ts" "$@"
