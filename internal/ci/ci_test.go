package ci

import (
	"strings"
	"testing"
)

func environment(variables string) func(string) string {
	env := map[string]string{}
	for variable := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return func(name string) string { return env[name] }
}

type jobCase struct {
	name      string
	variables string
	event     string // the text of GitHub's file
	want      Job
}

// check adds what a system's cases have in common.
func check(t *testing.T, system System, variables string, cases []jobCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			readFile := func(string) ([]byte, error) { return []byte(c.event), nil }
			c.want.System = system
			if got := Read(environment(variables+" "+c.variables), readFile); got != c.want {
				t.Errorf("got  %+v\nwant %+v", got, c.want)
			}
		})
	}
}

func TestNoSystem(t *testing.T) {
	check(t, "", "", []jobCase{
		{name: "a desk", variables: "BRANCH_NAME=mine GIT_BRANCH=mine CI=false GITHUB_ACTIONS=false"},
		{name: "an unknown system", variables: "CI=1", want: Job{Unattended: true}},
	})
}

func TestGitHub(t *testing.T) {
	const (
		request = "GITHUB_EVENT_NAME=pull_request GITHUB_REF=refs/pull/3/merge GITHUB_REF_NAME=3/merge "
		ourBase = `"base":{"sha":"stale","repo":{"full_name":"acme/shop"}}`
	)
	check(t, GitHub, "GITHUB_EVENT_PATH=event.json GITHUB_REPOSITORY=acme/shop", []jobCase{{
		name:      "push",
		variables: "GITHUB_EVENT_NAME=push GITHUB_REF_NAME=main GITHUB_SHA=c2",
		event:     `{"before":"c1","repository":{"default_branch":"trunk"}}`,
		want:      Job{Event: Push, Branch: "main", DefaultBranch: "trunk", Commit: "c2", Base: "c1"},
	}, {
		name:      "after a fork's run",
		variables: "GITHUB_EVENT_NAME=workflow_run GITHUB_REF_NAME=main",
		event:     `{"workflow_run":{"head_branch":"main","head_repository":{"full_name":"kim/shop"}}}`,
		want:      Job{Branch: "main", StartedBy: "kim:main"},
	}, {
		name:      "after our own run",
		variables: "GITHUB_EVENT_NAME=workflow_run GITHUB_REF_NAME=main",
		event:     `{"workflow_run":{"head_branch":"main","head_repository":{"full_name":"acme/shop"}}}`,
		want:      Job{Branch: "main", StartedBy: "main"},
	}, {
		name:      "first push",
		variables: "GITHUB_EVENT_NAME=push GITHUB_REF_NAME=new",
		event:     `{"before":"0000000000000000000000000000000000000000"}`,
		want:      Job{Event: Push, Branch: "new"},
	}, {
		name:      "tag",
		variables: "GITHUB_EVENT_NAME=push GITHUB_REF_NAME=main GITHUB_REF_TYPE=tag",
		want:      Job{Tag: "main"},
	}, {
		name:      "pull request",
		variables: request + "GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main",
		event:     `{"before":"c1","pull_request":{"head":{"repo":{"full_name":"acme/shop"}},` + ourBase + `}}`,
		want:      Job{Event: PullRequest, Branch: "fix", Target: "main", TestMerge: true},
	}, {
		name:      "fork",
		variables: request + "GITHUB_HEAD_REF=main GITHUB_BASE_REF=release",
		event:     `{"pull_request":{"head":{"repo":{"full_name":"kim/shop"}},` + ourBase + `}}`,
		want:      Job{Event: PullRequest, Branch: "kim:main", Target: "release", TestMerge: true},
	}, {
		name:      "fork without the file",
		variables: request + "GITHUB_HEAD_REF=main GITHUB_BASE_REF=main",
		want:      Job{Event: PullRequest, Branch: "fork:main", Target: "main", TestMerge: true},
	}, {
		name:      "no test merge",
		variables: "GITHUB_EVENT_NAME=pull_request_target GITHUB_HEAD_REF=fix GITHUB_BASE_REF=main",
		want:      Job{Event: PullRequest, Branch: "fix", Target: "main"},
	}, {
		name:      "queue",
		variables: "GITHUB_EVENT_NAME=merge_group GITHUB_REF_NAME=gh-readonly-queue/v1/pr-3",
		event:     `{"merge_group":{"base_sha":"c1","base_ref":"refs/heads/v1"}}`,
		want:      Job{Event: MergeQueue, Branch: "gh-readonly-queue/v1/pr-3", Target: "v1", Base: "c1"},
	}, {
		name:      "first attempt",
		variables: "GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=1",
		want:      Job{URL: "https://github.com/acme/shop/actions/runs/7"},
	}, {
		name:      "second attempt",
		variables: "GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=2 GITHUB_SERVER_URL=https://git.test",
		want:      Job{URL: "https://git.test/acme/shop/actions/runs/7/attempts/2"},
	}, {
		name:      "runner",
		variables: "GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=s.md",
		want:      Job{WorkflowCommands: true, StepSummary: "s.md"},
	}})
}

func TestGitLab(t *testing.T) {
	const request = "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=fix CI_MERGE_REQUEST_TARGET_BRANCH_NAME=v1 " +
		"CI_MERGE_REQUEST_DIFF_BASE_SHA=c1 CI_COMMIT_BEFORE_SHA=0000 "
	check(t, GitLab, "GITLAB_CI=true", []jobCase{{
		name:      "push",
		variables: "CI_PIPELINE_SOURCE=push CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=c1 CI_JOB_URL=https://ci.test",
		want:      Job{Event: Push, Branch: "main", Base: "c1", URL: "https://ci.test"},
	}, {
		name:      "schedule",
		variables: "CI_PIPELINE_SOURCE=schedule CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA=0000 CI_DEFAULT_BRANCH=main",
		want:      Job{Branch: "main", DefaultBranch: "main"},
	}, {
		name:      "tag",
		variables: "CI_PIPELINE_SOURCE=push CI_COMMIT_TAG=v1",
		want:      Job{Tag: "v1"},
	}, {
		name:      "a pull request of a mirrored project",
		variables: "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME=fix CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME=v1",
		want:      Job{Event: PullRequest, Branch: "fix", Target: "v1"},
	}, {
		name:      "detached",
		variables: request + "CI_MERGE_REQUEST_EVENT_TYPE=detached",
		want:      Job{Event: PullRequest, Branch: "fix", Target: "v1", Base: "c1"},
	}, {
		name:      "merged result",
		variables: request + "CI_MERGE_REQUEST_EVENT_TYPE=merged_result CI_MERGE_REQUEST_TARGET_BRANCH_SHA=c2",
		want:      Job{Event: PullRequest, Branch: "fix", Target: "v1", Base: "c2", TestMerge: true},
	}, {
		name:      "train",
		variables: request + "CI_MERGE_REQUEST_EVENT_TYPE=merge_train CI_MERGE_REQUEST_TARGET_BRANCH_SHA=c2",
		want:      Job{Event: MergeQueue, Branch: "fix", Target: "v1", Base: "c2", TestMerge: true},
	}, {
		name:      "fork",
		variables: request + "CI_MERGE_REQUEST_SOURCE_PROJECT_PATH=kim/shop CI_MERGE_REQUEST_PROJECT_PATH=acme/shop",
		want:      Job{Event: PullRequest, Branch: "kim:fix", Target: "v1", Base: "c1"},
	}})
}

func TestBuildkite(t *testing.T) {
	const request = "BUILDKITE_PULL_REQUEST_BASE_BRANCH=v1 BUILDKITE_PULL_REQUEST_REPO=https://git.test/"
	check(t, Buildkite, "BUILDKITE_BRANCH=main BUILDKITE_REPO=git@git.test:acme/shop.git", []jobCase{{
		name:      "push",
		variables: "BUILDKITE_SOURCE=webhook",
		want:      Job{Event: Push, Branch: "main"},
	}, {
		name:      "tag",
		variables: "BUILDKITE_SOURCE=webhook BUILDKITE_TAG=main",
		want:      Job{Tag: "main"},
	}, {
		name:      "pull request",
		variables: request + "acme/shop",
		want:      Job{Event: PullRequest, Branch: "main", Target: "v1"},
	}, {
		name:      "fork",
		variables: request + "kim/shop.git",
		want:      Job{Event: PullRequest, Branch: "kim:main", Target: "v1"},
	}, {
		name:      "queue",
		variables: "BUILDKITE_MERGE_QUEUE_BASE_BRANCH=v1 BUILDKITE_MERGE_QUEUE_BASE_COMMIT=c1",
		want:      Job{Event: MergeQueue, Branch: "main", Target: "v1", Base: "c1"},
	}})
}

func TestJenkins(t *testing.T) {
	check(t, Jenkins, "JENKINS_URL=https://ci.test", []jobCase{
		{name: "multibranch", variables: "BRANCH_NAME=main", want: Job{Event: Push, Branch: "main"}},
		{
			name:      "the last green build of the primary branch",
			variables: "BRANCH_NAME=trunk BRANCH_IS_PRIMARY=true GIT_PREVIOUS_COMMIT=b GIT_PREVIOUS_SUCCESSFUL_COMMIT=a",
			want:      Job{Event: Push, Branch: "trunk", DefaultBranch: "trunk", Base: "a"},
		},
		{name: "never green", variables: "BRANCH_NAME=fix GIT_PREVIOUS_COMMIT=b", want: Job{Event: Push, Branch: "fix"}},
		{name: "tag", variables: "BRANCH_NAME=main TAG_NAME=main", want: Job{Tag: "main"}},
		{name: "plain", variables: "GIT_BRANCH=origin/fix/x", want: Job{Event: Push, Branch: "fix/x"}},
		{name: "plain ref", variables: "GIT_BRANCH=refs/remotes/origin/main", want: Job{Event: Push, Branch: "main"}},
		{name: "plain tag", variables: "GIT_BRANCH=refs/tags/v1", want: Job{Tag: "v1"}},
		{
			name:      "fork",
			variables: "BRANCH_NAME=PR-3 CHANGE_BRANCH=main CHANGE_TARGET=v1 CHANGE_FORK=kim",
			want:      Job{Event: PullRequest, Branch: "kim:main", Target: "v1"},
		},
	})
}

func TestSystemsThatSayLittle(t *testing.T) {
	check(t, CircleCI, "CIRCLE_BRANCH=main", []jobCase{
		{name: "circleci", want: Job{Event: Push, Branch: "main"}},
		{
			name:      "circleci's pull request",
			variables: "CIRCLE_BRANCH=fix CIRCLE_PULL_REQUEST=https://code.test/acme/shop/pull/7",
			want:      Job{Event: PullRequest, Branch: "fix"},
		},
	})
	request := Job{Event: PullRequest, Target: "v1"}
	check(t, Bitbucket, "BITBUCKET_PR_DESTINATION_BRANCH=v1", []jobCase{{name: "bitbucket", want: request}})
	check(t, Azure, "SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/v1", []jobCase{{name: "azure", want: request}})
}

func TestOnlyTheJobsOwnMergeHasItsBaseAsFirstParent(t *testing.T) {
	job := Job{Commit: "merge", TestMerge: true}
	parents := []string{"target", "source"}
	if got := job.BaseOf("merge", parents); got != "target" {
		t.Errorf("the test merge has the base %q", got)
	}
	if got := job.BaseOf("source", parents); got != "" {
		t.Errorf("a merge of the author's own has the base %q", got)
	}
	if got := (Job{Base: "before"}).BaseOf("merge", parents); got != "before" {
		t.Errorf("a pushed merge has the base %q", got)
	}
}

func TestATagIsOnNoBranch(t *testing.T) {
	if got := (Job{Tag: "v1"}).BranchOr("main"); got != "" {
		t.Errorf("a tag is on %q", got)
	}
	if got := (Job{}).BranchOr("main"); got != "main" {
		t.Errorf("a run outside CI is on %q", got)
	}
}

func TestParallel(t *testing.T) {
	numbering, ok := Parallel(environment("CI_NODE_INDEX=2"))
	if !ok || numbering.First != 1 || numbering.Total != "CI_NODE_TOTAL" {
		t.Errorf("got %+v, %v", numbering, ok)
	}
	alone := environment("CI_NODE_TOTAL=1")
	if _, ok := Parallel(alone); ok || !IsOnlyCopy(alone) {
		t.Error("a job of GitLab's that is not parallel was misread")
	}
}
