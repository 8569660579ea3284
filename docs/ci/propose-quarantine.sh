#!/usr/bin/env bash
# Copy to .ci/propose-quarantine.sh. It keeps one branch with every change to the
# quarantine file that is not merged yet, as one commit on top of the main branch.
#
# Usage: propose-quarantine.sh MAIN_BRANCH FILE_FROM_THE_RUN [options of git push]
set -euo pipefail
main=$1 from_run=$2
shift 2
branch=gotestq/quarantine file=.quarantine.yaml
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

file_at() { git show "$1:./$file" 2>/dev/null || true; }
# Adds to the file what has changed from a commit's version to another file.
take() {
  file_at "$1" >"$scratch/base"
  go tool gotestq resolve "$scratch/base" "$file" "$2"
}

tested=$(git rev-parse HEAD)
git fetch --quiet --prune origin '+refs/heads/*:refs/remotes/origin/*'
git checkout --quiet --force --detach "origin/$main"
touch "$file"
proposed=$(git rev-parse --verify --quiet "origin/$branch" || true)
if [ -n "$proposed" ]; then
  base=$(git merge-base HEAD "$proposed")
  file_at "$proposed" >"$scratch/proposed"
  take "$base" "$scratch/proposed"
fi
if [ -f "$from_run" ]; then take "$tested" "$from_run"; fi

# A tracker that is down fails the job, but does not hold up the entries.
status=0
if [ -s "$file" ]; then go tool gotestq sync --close || status=$?; fi

if cmp -s "$file" <(file_at HEAD); then
  if [ -n "$proposed" ]; then git push --quiet origin --delete "$branch"; fi
elif [ -z "$proposed" ] || ! cmp -s "$file" "$scratch/proposed" || ! git diff --quiet "$base" HEAD -- "$file"; then
  git add "$file"
  git -c user.name=gotestq -c user.email=gotestq@invalid commit --quiet -m 'Update the test quarantine'
  git push --quiet --force-with-lease="$branch:$proposed" "$@" origin "HEAD:refs/heads/$branch"
fi
exit "$status"
