#!/bin/sh
# Installs the locked packages of each named folder, unless they are there and current.
set -eu
for folder in "$@"; do
  # `npm pack` installs them without their scripts, and so without SQLite's addon.
  sqlite="$folder/node_modules/better-sqlite3"
  [ ! -d "$sqlite" ] || [ -f "$sqlite/build/Release/better_sqlite3.node" ] || npm run install --prefix "$sqlite" >&2
  installed="$folder/node_modules/.package-lock.json"
  [ -f "$installed" ] && [ -z "$(find "$folder/package-lock.json" -newer "$installed")" ] && continue
  echo "Installing the packages of $folder" >&2
  # `npm ci` would refuse a lock file that lacks another platform's optional binary.
  (cd "$folder" && npm install --no-save --include=dev --no-audit --no-fund >&2)
done
