package ci

import "cmp"

// gitLabSigns are the variables that tell GitLab.
var gitLabSigns = []string{
	"GITLAB_CI",
	"CI_JOB_URL",
	"CI_DEFAULT_BRANCH",
	"CI_COMMIT_BRANCH",
	"CI_COMMIT_BEFORE_SHA",
	"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
	"CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
	"CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
	"CI_MERGE_REQUEST_DIFF_BASE_SHA",
}

func readGitLab(getenv func(string) string) Job {
	job := Job{
		System:        GitLab,
		URL:           getenv("CI_JOB_URL"),
		Branch:        cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), getenv("CI_COMMIT_BRANCH")),
		Tag:           getenv("CI_COMMIT_TAG"),
		DefaultBranch: getenv("CI_DEFAULT_BRANCH"),
		Target:        getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		Commit:        getenv("CI_COMMIT_SHA"),
	}
	from := getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH")
	if from != "" && from != getenv("CI_MERGE_REQUEST_PROJECT_PATH") {
		job.Branch = forkBranch(from, job.Branch)
	}

	// A project that mirrors one on GitHub tests its pull requests under other names.
	job.Branch = cmp.Or(getenv("CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME"), job.Branch)
	job.Target = cmp.Or(getenv("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME"), job.Target)

	// A "detached" pipeline tests the source's tip, whose base is where it left the target.
	// Only "merged_result" and "merge_train" have the commit that they were merged into.
	mergedInto := getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
	job.Base = cmp.Or(mergedInto, getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
	job.TestMerge = mergedInto != ""

	source := getenv("CI_PIPELINE_SOURCE")
	before := getenv("CI_COMMIT_BEFORE_SHA")
	switch {
	case getenv("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
		job.Event = MergeQueue
	case source == "merge_request_event", job.Target != "", job.Base != "":
		job.Event = PullRequest
	case source == "push", source == "" && before != "":
		job.Event = Push
		job.Base = before
	}
	return job
}
