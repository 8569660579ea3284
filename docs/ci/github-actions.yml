# Copy to .github/workflows/test.yml, and make "verdict" the required check.
# Copy propose-quarantine.sh to .ci/.
name: test

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  GOTESTQ_HISTORY: /tmp/gotestq-history

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false # merge needs every shard's report
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # failures are compared with the base commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Test
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
          BEFORE: ${{ github.event.before }}
        run: |
          compare=
          if [ -n "$GITHUB_BASE_REF" ]; then
            compare=--since=origin/$GITHUB_BASE_REF
          elif git cat-file -e "$BEFORE" 2>/dev/null; then
            compare=--base=$BEFORE # a push may bring several commits
          fi
          go tool gotestq ${compare:+"$compare"} --shard="$SHARD/$SHARDS" --seed="$GITHUB_RUN_NUMBER" \
            --report="/tmp/shards/$SHARD.json" -coverprofile=/tmp/shard.cover ./...
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: /tmp/shards/
          overwrite: true

  verdict:
    needs: shard
    if: ${{ always() }} # a required check that is skipped counts as passed
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for the last author, where CODEOWNERS names no owner
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
          path: /tmp/shards
      - name: Merge
        run: |
          go tool gotestq history pull || true # for the line under each failure
          go tool gotestq merge ${GITHUB_BASE_REF:+--no-update} --junitfile=/tmp/results/junit.xml \
            --html=/tmp/results/run.html --coverprofile=/tmp/results/cover.out /tmp/shards/*.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: results
          path: /tmp/results/
          overwrite: true
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: history
          path: /tmp/gotestq-history/*/*.run # from the first * on, the path is kept
          overwrite: true
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: quarantine
          path: .quarantine.yaml
          if-no-files-found: ignore # there is none until the first flake
          include-hidden-files: true
          overwrite: true

  # Not required, or an entry that expires would hold up every pull request.
  check:
    needs: verdict
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          pattern: history
          merge-multiple: true
          path: /tmp/gotestq-history
      - run: go tool gotestq check

  # The last two jobs can write, and run no tests. A fork's pull request gets neither.
  history:
    needs: verdict
    if: ${{ !cancelled() && (github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository) }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          pattern: history
          merge-multiple: true
          path: /tmp/gotestq-history
      - run: go tool gotestq history push

  propose:
    needs: history
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-latest
    concurrency: gotestq-propose
    permissions:
      contents: write
      issues: write
      pull-requests: write
    env:
      # The default token can do all of this but notify a team.
      GITHUB_TOKEN: ${{ secrets.GOTESTQ_TOKEN || github.token }}
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/download-artifact@v7
        with:
          pattern: quarantine
          merge-multiple: true
          path: /tmp/run
      - name: File issues, and update the branch
        run: |
          go tool gotestq history pull || true # for the counts in the issues
          bash .ci/propose-quarantine.sh "$GITHUB_REF_NAME" /tmp/run/.quarantine.yaml
      - name: Open its pull request
        if: ${{ !cancelled() }}
        run: |
          if git ls-remote --exit-code --heads origin gotestq/quarantine && [ -z "$(gh pr list --head gotestq/quarantine)" ]; then
            gh pr create --base "$GITHUB_REF_NAME" --head gotestq/quarantine --title 'Update the test quarantine' \
              --body 'Each run adds its new flakes here. To drop them, close this and delete the branch.'
          fi
