package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/ci"
	"github.com/gotestq/gotestq/internal/git"
)

// ErrUnknownRef is in the error for a name that is likelier a slip than something
// left to fetch.
var ErrUnknownRef = errors.New("git does not know")

// OfEvent stands for a ref, and asks for the base that Base finds without one. No ref
// of git's can have a space.
const OfEvent = "the base of the event"

// CheckRef returns an ErrUnknownRef for a name that cannot be right. It fetches nothing.
func (r *Repository) CheckRef(ctx context.Context, ref string) error {
	if ref == OfEvent || r.Commit(ctx, ref) != "" || r.mayLack(ctx, ref) {
		return nil
	}
	branch := strings.TrimPrefix(ref, "origin/")
	return fmt.Errorf(`%w %s; check the name, or run "git fetch origin %s" and use origin/%s`,
		ErrUnknownRef, ref, branch, branch)
}

var fullName = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// mayLack reports whether origin may have a ref that this clone was not given.
func (r *Repository) mayLack(ctx context.Context, ref string) bool {
	if strings.HasPrefix(ref, "-") {
		return false
	}
	if r.IsShallow() {
		return true
	}
	fetches, err := r.git().Output(ctx, "config", "--get-all", "remote.origin.fetch")
	if err != nil {
		return false
	}
	return fullName.MatchString(ref) || !strings.Contains(fetches, "refs/heads/*")
}

// Base returns the commit before the change in hand, or "" if there is none. The clone
// may still lack its files; see Provide.
//
// With a ref it is where HEAD left that. Otherwise it is what the CI system's event
// names, or where the branch left its target or the default branch. On that branch
// itself it is HEAD if edited says that tracked files have changes, and else its parent.
func (r *Repository) Base(ctx context.Context, ref string, job ci.Job, edited func() (bool, error)) (string, error) {
	head, parents, err := r.head(ctx)
	if err != nil || head == "" {
		return "", err
	}
	if ref != "" && ref != OfEvent {
		return r.mergeBase(ctx, head, ref)
	}
	base, err := r.baseOfEvent(ctx, head, parents, job)
	if err == nil && base == "" {
		base, err = r.baseOfBranch(ctx, head, job)
	}
	if err != nil {
		return "", err
	}
	if base != "" && base != head {
		return base, nil
	}

	if len(parents) == 0 {
		return head, nil
	}
	isEdited, err := edited()
	if err != nil || isEdited {
		return head, err
	}
	return parents[0], nil
}

// head returns no commit before the first. It reads the parents from the commit itself,
// since a shallow clone hides them from every other command.
func (r *Repository) head(ctx context.Context) (commit string, parents []string, err error) {
	commit, err = r.git().Line(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Status == 1 {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	text, err := r.git().Output(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.Lines(header) {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			parents = append(parents, strings.TrimSpace(parent))
		}
	}
	return commit, parents, err
}

// baseOfEvent returns "" if the event names none.
func (r *Repository) baseOfEvent(ctx context.Context, head string, parents []string, job ci.Job) (string, error) {
	base := job.BaseOf(head, parents)
	if base == "" || !fullName.MatchString(base) {
		return "", nil
	}
	if job.Event != ci.Push || slices.Contains(parents, base) {
		return base, nil
	}
	// After a forced push it is no ancestor, and the remote may have dropped it.
	base, err := r.mergeBase(ctx, head, base)
	if err != nil && job.Branch != r.git().DefaultBranch(ctx) {
		return "", nil
	}
	return base, err
}

// baseOfBranch returns "" for a repository of its own whose branch has an unusual name.
func (r *Repository) baseOfBranch(ctx context.Context, head string, job ci.Job) (string, error) {
	branch := cmp.Or(job.Target, r.git().DefaultBranch(ctx))
	// A runner that keeps its checkout fetches only the commit to test, so its other branches are old.
	if job.Event != ci.Other {
		if tip := r.tipOnOrigin(ctx, branch); tip != "" {
			return r.mergeBase(ctx, head, tip)
		}
	}
	// The remote's branch comes first, since a local one may have been left behind.
	for _, ref := range []string{"refs/remotes/origin/" + branch, "refs/heads/" + branch} {
		if r.Commit(ctx, ref) != "" {
			return r.mergeBase(ctx, head, ref)
		}
	}
	if job.Target != "" || job.DefaultBranch != "" {
		return r.fetchMergeBase(ctx, head, "origin/"+branch)
	}
	if r.mayLack(ctx, "origin/"+branch) {
		return r.fetchMergeBase(ctx, head, "origin/HEAD") // the branch's name was a guess
	}
	return "", nil
}

// mergeBase returns the commit at which head left ref.
func (r *Repository) mergeBase(ctx context.Context, head, ref string) (string, error) {
	commit := r.Commit(ctx, ref)
	if commit == "" {
		if err := r.CheckRef(ctx, ref); err != nil {
			return "", err
		}
		return r.fetchMergeBase(ctx, head, ref)
	}
	base, err := r.git().Line(ctx, "merge-base", commit, head)
	if err == nil {
		return base, nil
	}
	if r.IsShallow() {
		return r.fetchMergeBase(ctx, head, ref)
	}
	return "", unrelated(ref)
}

func unrelated(ref string) error {
	return fmt.Errorf("%s and HEAD have no commit in common; name with --base the branch that this one will be merged into",
		strings.TrimPrefix(ref, "refs/remotes/"))
}
