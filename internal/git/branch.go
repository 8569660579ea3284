package git

import (
	"context"
	"path"
	"strings"

	"github.com/gotestq/gotestq/internal/ci"
)

const originPrefix = "refs/remotes/origin/"

// defaultBranchRefs are the refs that tell the default branch, the surest first.
var defaultBranchRefs = []string{
	originPrefix + "HEAD",
	originPrefix + "main",
	originPrefix + "master",
	"refs/heads/main",
	"refs/heads/master",
	"refs/heads/trunk",
}

// DefaultBranch returns the branch that pull requests are merged into, as the CI
// system or the clone knows it.
func (r Repo) DefaultBranch(ctx context.Context) string {
	if name := ci.FromEnv().DefaultBranch; name != "" {
		return name
	}

	args := append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, defaultBranchRefs...)
	out, _ := r.Output(ctx, args...)
	targets := map[string]string{} // by ref; empty unless the ref is symbolic
	for line := range strings.Lines(out) {
		ref, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		targets[ref] = target
	}
	for _, ref := range defaultBranchRefs {
		target, exists := targets[ref]
		if target != "" {
			return strings.TrimPrefix(target, originPrefix)
		}
		if exists {
			return path.Base(ref)
		}
	}
	return "main"
}

// Branch returns the branch that is checked out, or "" if there is none.
func (r Repo) Branch(ctx context.Context) string {
	out, _ := r.Output(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(strings.TrimSpace(out), "refs/heads/")
}

// IsOnDefaultBranch reports whether that is the branch under test, as the CI system or the clone tells.
func (r Repo) IsOnDefaultBranch(ctx context.Context) bool {
	return ci.FromEnv().BranchOr(r.Branch(ctx)) == r.DefaultBranch(ctx)
}

// IsShallow reports whether the clone lacks older commits.
func (r Repo) IsShallow(ctx context.Context) bool {
	answer, _ := r.Line(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}
