#!/bin/sh
# Lints the project's GitHub workflows and the cookbook's, with actionlint and ShellCheck from the PATH or conda-forge.
set -eu
linters=$PWD/node_modules/.cache/linters
PATH=$PATH:$linters/bin
# Without ShellCheck, actionlint would skip the steps' scripts and not say so.
if ! command -v actionlint >/dev/null || ! command -v shellcheck >/dev/null; then
  if ! command -v micromamba >/dev/null; then
    echo "Install actionlint and shellcheck, or micromamba to fetch them." >&2
    exit 1
  fi
  rm -rf "$linters"
  micromamba create -q -y -p "$linters" --override-channels -c conda-forge actionlint=1.7.12 shellcheck >&2
fi
# GitHub's key cache-mode is newer than actionlint 1.7.12.
actionlint -ignore 'unexpected key "cache-mode" for "job" section' .github/workflows/*.yml docs/cookbook/*.yml
shellcheck docs/cookbook/*.sh
