package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/git"
)

// gitTimeout bounds one git command: an owner is not worth a stalled job.
const gitTimeout = 10 * time.Second

func askGit(ctx context.Context, root string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	return git.Repo{Dir: root}.Output(ctx, args...)
}

// HasHistory reports whether blame can be trusted. In a shallow clone it gives
// every old line to the author of the first commit that was fetched.
func HasHistory(ctx context.Context, root string) bool {
	out, err := askGit(ctx, root, "rev-parse", "--is-shallow-repository")
	return err == nil && strings.TrimSpace(out) == "false"
}

// LastAuthor returns the e-mail address of whoever last changed the lines from
// first to last of a file, or "".
func LastAuthor(ctx context.Context, root, file string, first, last int) string {
	out, _ := askGit(ctx, root, "blame", "--porcelain", "-w", fmt.Sprintf("-L%d,%d", first, max(first, last)), "--", file)
	var author, latestAuthor string
	var latest int64
	for line := range strings.Lines(out) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " "); key {
		case "author-mail":
			author = strings.Trim(value, "<>")
		case "author-time":
			if when, _ := strconv.ParseInt(value, 10, 64); when >= latest && author != "not.committed.yet" {
				latest, latestAuthor = when, author
			}
		}
	}
	return latestAuthor
}

// DefaultBranch returns the branch that pull requests are merged into, as the CI
// system or the clone knows it.
func DefaultBranch(ctx context.Context, root string) string {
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
	candidates := []string{remote + "HEAD", remote + "main", remote + "master", "refs/heads/main", "refs/heads/master"}
	out, _ := askGit(ctx, root, append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, candidates...)...)
	for _, candidate := range candidates {
		for line := range strings.Lines(out) {
			if ref, target, _ := strings.Cut(strings.TrimSpace(line), " "); ref == candidate {
				return cmp.Or(strings.TrimPrefix(target, remote), path.Base(ref))
			}
		}
	}
	return "main"
}
