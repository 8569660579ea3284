# Copy to .gitlab-ci.yml, and propose-quarantine.sh to .ci/.
# GITLAB_TOKEN is a masked variable with the environment scope "gotestq": a project
# access token with the role Developer, and the scopes api and write_repository.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image: golang:1.26

variables:
  GIT_DEPTH: 0 # failures are compared with the base commit
  GOTESTQ_HISTORY: $CI_PROJECT_DIR/.gotestq/history

shard:
  parallel: 4
  script:
    - |
      compare=
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        compare=--since=$CI_MERGE_REQUEST_DIFF_BASE_SHA
      elif git cat-file -e "$CI_COMMIT_BEFORE_SHA" 2>/dev/null; then
        compare=--base=$CI_COMMIT_BEFORE_SHA # a push may bring several commits
      fi
    - go tool gotestq $compare --shard=auto --seed=$CI_PIPELINE_IID --report=.gotestq/shards/$CI_NODE_INDEX.json ./...
  artifacts:
    when: always
    paths: [.gotestq/shards]

verdict:
  needs: [shard]
  when: always
  script:
    - go tool gotestq history pull || true # for the line under each failure
    - go tool gotestq merge ${CI_MERGE_REQUEST_IID:+--no-update} --junitfile=junit.xml --html=run.html .gotestq/shards/*.json
  after_script:
    - cp .quarantine.yaml .gotestq/from-run.yaml || true # there is none until the first flake
  artifacts:
    when: always
    paths: [run.html, .gotestq/from-run.yaml, .gotestq/history/*/*.run]
    reports:
      junit: junit.xml

check:
  needs: [verdict]
  when: always
  allow_failure: true # or an entry that expires would hold up every merge request
  script:
    - go tool gotestq check

# The last two jobs get the token, and run no tests. A fork's merge request gets neither.
history:
  needs: [verdict]
  environment: {name: gotestq, action: access}
  allow_failure: true
  rules:
    - if: $CI_MERGE_REQUEST_IID == null || $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
  script:
    - go tool gotestq history push --remote="https://gotestq:$GITLAB_TOKEN@${CI_PROJECT_URL#https://}.git"

propose:
  needs: [verdict]
  environment: {name: gotestq, action: access}
  resource_group: gotestq-propose
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  script:
    - go tool gotestq history pull || true # for the counts in the issues
    - export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.pushurl GIT_CONFIG_VALUE_0="https://gotestq:$GITLAB_TOKEN@${CI_PROJECT_URL#https://}.git"
    - bash .ci/propose-quarantine.sh "$CI_DEFAULT_BRANCH" .gotestq/from-run.yaml -o merge_request.create -o merge_request.remove_source_branch
