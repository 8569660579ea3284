# Copy to .github/workflows/test.yml, and make "verdict" the required check.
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
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Test
        run: >-
          go tool gotestq --shard=${{ matrix.shard }}/${{ strategy.job-total }}
          --seed=${{ github.run_number }} --report=/tmp/shards/${{ matrix.shard }}.json
          -coverprofile=/tmp/shard.cover ./...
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
      - uses: actions/cache/restore@v5
        with:
          path: ${{ env.GOTESTQ_HISTORY }}
          key: gotestq-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gotestq-
      - name: Merge
        run: >-
          go tool gotestq merge --no-update=${{ github.event_name == 'pull_request' }}
          --junitfile=/tmp/results/junit.xml --html=/tmp/results/run.html
          --coverprofile=/tmp/results/cover.out /tmp/shards/*.json
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: results
          path: /tmp/results/
          overwrite: true
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && github.event_name == 'push' }}
        with:
          path: ${{ env.GOTESTQ_HISTORY }}
          key: gotestq-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() && github.event_name == 'push' }}
        with:
          name: quarantine
          path: .quarantine.yaml
          include-hidden-files: true
          overwrite: true

  # The only job that can write, and it runs no tests.
  propose:
    needs: verdict
    if: ${{ !cancelled() && github.event_name == 'push' }}
    runs-on: ubuntu-latest
    concurrency: gotestq-propose
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/cache/restore@v5
        with:
          path: ${{ env.GOTESTQ_HISTORY }}
          key: gotestq-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: gotestq-
      - uses: actions/download-artifact@v7
        with:
          pattern: quarantine # there is none until the first flake
          merge-multiple: true
      - name: File issues, and propose the file
        if: ${{ hashFiles('.quarantine.yaml') != '' }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: |
          go tool gotestq sync
          git add .quarantine.yaml
          if git diff --cached --quiet; then exit 0; fi
          # The same change gets the same branch, and so one pull request.
          branch="gotestq/$(git hash-object .quarantine.yaml | cut -c1-12)"
          if git ls-remote --exit-code --heads origin "$branch"; then exit 0; fi
          git switch -c "$branch"
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m 'Update the test quarantine'
          git push origin "$branch"
          gh pr create --base main --head "$branch" --title 'Update the test quarantine' \
            --body "From $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
