name: gotestq
description: Run go test, tell flaky tests from broken ones, and keep the flaky ones in a reviewed quarantine.
branding:
  icon: check-circle
  color: green

inputs:
  job:
    description: >-
      test runs the tests. merge joins the reports of shards.
      publish shares the runs and proposes new flakes, and is the only one that needs to write.
    default: test
  args:
    description: >-
      Arguments of gotestq's and go test's. Quotes group words, and nothing is expanded.
      Where they name no package, test runs ./...
    default: ""
  working-directory:
    description: The module's directory.
    default: .
  cache:
    description: Keep go's build cache from one job to the next. Write false on a runner that keeps its own.
    default: "true"
  token:
    description: The token with which publish files issues and opens its pull request. No other job gets it.
    default: ${{ github.token }}

outputs:
  report:
    description: The path of the JSON report of test.
    value: ${{ steps.plan.outputs.report }}

runs:
  using: composite
  steps:
    - name: Name the cache and the report
      id: plan
      shell: bash
      env:
        JOB: ${{ inputs.job }}
        ARGS: ${{ inputs.args }}
        DIRECTORY: ${{ inputs.working-directory }}
        MATRIX: ${{ toJSON(matrix) }}
        CACHE: ${{ inputs.cache == 'true' && inputs.job != 'publish' }}
        # Under other events, such as pull_request_target, this ref may come with anyone's code.
        ON_DEFAULT: >-
          ${{ github.event_name == 'schedule' ||
          ((github.event_name == 'push' || github.event_name == 'workflow_dispatch') &&
          github.ref == format('refs/heads/{0}', github.event.repository.default_branch)) }}
      run: |
        digest() { printf '%s\n' "$@" | git hash-object --stdin | cut -c1-16; }
        leg=$(digest "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$MATRIX" "$DIRECTORY" "$RUNNER_OS" "$RUNNER_ARCH")
        step=$leg-$(digest "$JOB" "$ARGS")
        {
          echo "leg=$leg"
          echo "step=$step"
          echo "cache=$CACHE"
          echo "on-default=$ON_DEFAULT"
          echo "report=$RUNNER_TEMP/gotestq/reports/$step.json"
        } >>"$GITHUB_OUTPUT"
        bin=cache/bin
        if [ "$JOB" = publish ]; then bin=publish; fi # as job.sh builds it
        echo "$RUNNER_TEMP/gotestq/$bin" >>"$GITHUB_PATH"

    # A key can be written only once. So each run has its own, and the newest is found by a prefix.
    - name: Restore the newest cache
      if: ${{ steps.plan.outputs.cache == 'true' }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/gotestq/cache
        key: gotestq-${{ steps.plan.outputs.step }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          gotestq-${{ steps.plan.outputs.step }}-
          gotestq-${{ steps.plan.outputs.leg }}-

    - name: Fetch the reports
      if: ${{ inputs.job != 'test' }}
      uses: actions/download-artifact@v7
      with:
        pattern: gotestq-report-*
        merge-multiple: true
        path: ${{ runner.temp }}/gotestq/reports

    - name: Run gotestq
      if: ${{ inputs.job != 'publish' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GOTESTQ_JOB: ${{ inputs.job }}
        GOTESTQ_ARGS: ${{ inputs.args }}
        GOTESTQ_DIR: ${{ runner.temp }}/gotestq
        GOTESTQ_REPORTS: ${{ runner.temp }}/gotestq/reports
        GOTESTQ_REPORT: ${{ steps.plan.outputs.report }}
        GOTESTQ_CACHE: ${{ steps.plan.outputs.cache }}
        GOTESTQ_ON_DEFAULT: ${{ steps.plan.outputs.on-default }}
      run: exec sh "$GITHUB_ACTION_PATH/action/job.sh" "$GOTESTQ_JOB"

    - name: Publish the reports
      if: ${{ inputs.job == 'publish' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GOTESTQ_ARGS: ${{ inputs.args }}
        GOTESTQ_DIR: ${{ runner.temp }}/gotestq
        GOTESTQ_REPORTS: ${{ runner.temp }}/gotestq/reports
        GITHUB_TOKEN: ${{ inputs.token }}
      run: exec sh "$GITHUB_ACTION_PATH/action/job.sh" publish

    - name: Keep the report
      if: ${{ !cancelled() && inputs.job == 'test' }}
      uses: actions/upload-artifact@v6
      with:
        name: gotestq-report-${{ steps.plan.outputs.step }}
        path: ${{ steps.plan.outputs.report }}
        overwrite: true # for a job that is run again
        retention-days: 30

    - name: Save the cache
      if: ${{ !cancelled() && steps.plan.outputs.cache == 'true' && steps.plan.outputs.on-default == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/gotestq/cache
        key: gotestq-${{ steps.plan.outputs.step }}-${{ github.run_id }}-${{ github.run_attempt }}
