package ci

import (
	"cmp"
	"strings"
)

// buildkiteSigns are the variables that tell Buildkite.
var buildkiteSigns = []string{
	"BUILDKITE_BRANCH",
	"BUILDKITE_BUILD_URL",
	"BUILDKITE_PIPELINE_DEFAULT_BRANCH",
	"BUILDKITE_PULL_REQUEST_BASE_BRANCH",
}

func readBuildkite(getenv func(string) string) Job {
	job := Job{
		System:        Buildkite,
		URL:           getenv("BUILDKITE_BUILD_URL"),
		Branch:        getenv("BUILDKITE_BRANCH"),
		Tag:           getenv("BUILDKITE_TAG"),
		DefaultBranch: getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH"),
	}
	from := projectPath(getenv("BUILDKITE_PULL_REQUEST_REPO"))
	if from != "" && !strings.EqualFold(from, projectPath(getenv("BUILDKITE_REPO"))) {
		job.Branch = forkBranch(from, job.Branch)
	}

	queueBase := getenv("BUILDKITE_MERGE_QUEUE_BASE_COMMIT")
	target := getenv("BUILDKITE_PULL_REQUEST_BASE_BRANCH")
	switch {
	case queueBase != "":
		job.Event = MergeQueue
		job.Target = branchName(getenv("BUILDKITE_MERGE_QUEUE_BASE_BRANCH"))
		job.Base = queueBase
	case target != "":
		job.Event = PullRequest
		job.Target = branchName(target)
	case getenv("BUILDKITE_SOURCE") == "webhook":
		job.Event = Push
	}
	return job
}

// projectPath returns the end of a repository's address, such as acme/shop, which is
// the same over ssh and https.
func projectPath(address string) string {
	address = strings.TrimSuffix(address, ".git")
	parts := strings.FieldsFunc(address, func(r rune) bool { return r == '/' || r == ':' })
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// readCircleCI needs no rule for forks, whose branch CircleCI calls pull/NUMBER.
// Its variables name no target, and do not tell a push from a schedule.
func readCircleCI(getenv func(string) string) Job {
	job := Job{
		System: CircleCI,
		URL:    getenv("CIRCLE_BUILD_URL"),
		Branch: getenv("CIRCLE_BRANCH"),
		Tag:    getenv("CIRCLE_TAG"),
	}
	switch {
	case getenv("CIRCLE_PULL_REQUEST") != "", getenv("CIRCLE_PR_NUMBER") != "":
		job.Event = PullRequest
	case job.Branch != "":
		job.Event = Push
	}
	return job
}

func readJenkins(getenv func(string) string) Job {
	job := Job{
		System: Jenkins,
		URL:    getenv("BUILD_URL"),
		Target: branchName(getenv("CHANGE_TARGET")),
	}
	if job.Target != "" {
		job.Event = PullRequest
	}
	if getenv("JENKINS_URL") == "" {
		return job // the other names are too common to be trusted by themselves
	}

	// A multibranch project has variables of its own. A plain one has only the git plugin's.
	pluginBranch, pluginTag := splitJenkinsRef(getenv("GIT_BRANCH"))
	job.Branch = cmp.Or(getenv("CHANGE_BRANCH"), getenv("BRANCH_NAME"), pluginBranch)
	job.Tag = cmp.Or(getenv("TAG_NAME"), pluginTag)
	if fork := getenv("CHANGE_FORK"); fork != "" {
		job.Branch = forkBranch(fork, job.Branch)
	}
	if job.Event == PullRequest || job.Branch == "" {
		return job
	}

	// One build may stand for several pushes, and a red one has cleared none of them.
	job.Event = Push
	job.Base = getenv("GIT_PREVIOUS_SUCCESSFUL_COMMIT")
	if getenv("BRANCH_IS_PRIMARY") == "true" {
		job.DefaultBranch = job.Branch
	}
	return job
}

// splitJenkinsRef reads GIT_BRANCH, which is as the job's settings spell it: main,
// origin/main, refs/remotes/origin/main or refs/tags/v1.
func splitJenkinsRef(ref string) (branch, tag string) {
	ref = strings.TrimPrefix(ref, "refs/remotes/")
	ref = strings.TrimPrefix(ref, "origin/")
	for _, prefix := range []string{"refs/tags/", "tags/"} {
		if name, ok := strings.CutPrefix(ref, prefix); ok {
			return "", name
		}
	}
	return branchName(ref), ""
}
