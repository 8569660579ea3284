package git

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"strings"
)

// DefaultBranch returns the branch that pull requests are merged into, as the CI
// system or the clone knows it.
func (r Repo) DefaultBranch(ctx context.Context) string {
	var event struct {
		Repository struct {
			DefaultBranch string `json:"default_branch"`
		}
	}
	data, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	_ = json.Unmarshal(data, &event)
	if name := cmp.Or(event.Repository.DefaultBranch, os.Getenv("CI_DEFAULT_BRANCH"), os.Getenv("BUILDKITE_PIPELINE_DEFAULT_BRANCH")); name != "" {
		return name
	}
	const remote = "refs/remotes/origin/"
	candidates := []string{remote + "HEAD", remote + "main", remote + "master", "refs/heads/main", "refs/heads/master", "refs/heads/trunk"}
	out, _ := r.Output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, candidates...)...)
	for _, candidate := range candidates {
		for line := range strings.Lines(out) {
			if ref, target, _ := strings.Cut(strings.TrimSpace(line), " "); ref == candidate {
				return cmp.Or(strings.TrimPrefix(target, remote), path.Base(ref))
			}
		}
	}
	return "main"
}
