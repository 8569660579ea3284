// Package proposal keeps the branch on which changes to one file wait for a review.
//
// The branch is one commit on top of the default branch, and each change replaces it.
// People may push to it too. What they did to the file is read back and kept. Once they
// have changed other files, their commits stay, and ours go on top: as merges of the default
// branch where that can be done. Each of ours names the commit of the default branch whose
// changes to the file it has taken in.
//
// A push counts only if the branch is still the one that was read, so of jobs that meet
// one wins and the others read again. All happens in a scratch repository, and the
// user's checkout gives nothing but its way to the remote.
package proposal

import (
	"context"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"strings"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/internal/tempdir"
	"github.com/gotestq/gotestq/quarantine/internal/sharedref"
)

// Branch is the proposal's.
const Branch = "gotestq/quarantine"

// These are the scratch repository's names for the two branches.
const (
	mainRef     = "refs/fetched/main"
	proposalRef = "refs/fetched/proposal"
)

// depths are fetched in turn, until the history is long enough. Mostly the first is.
var depths = []int{1, 32, 512, math.MaxInt32}

// Remote is a remote's default branch and its proposal.
type Remote struct {
	repo    git.Repo
	pointer sharedref.Pointer
	remove  func()
	// depth is the index of the longest history that was needed so far.
	depth int
}

// Open finds a remote by its name or URL. The result must be closed.
func Open(ctx context.Context, root, name string) (*Remote, error) {
	checkout := git.Repo{Dir: root}
	format, err := checkout.Line(ctx, "rev-parse", "--show-object-format")
	if err != nil {
		return nil, sharedref.UsageError(fmt.Sprintf("runs are published through git (%v); run this in a clone", err))
	}
	access, exists := checkout.AccessTo(ctx, name)
	if !exists {
		return nil, sharedref.NoSuchRemote(name)
	}

	scratch, remove, err := tempdir.New("proposal")
	if err != nil {
		return nil, err
	}
	gitDir := filepath.Join(scratch, "git")
	repo := access.In(gitDir)
	if _, err := repo.Output(ctx, "init", "--bare", "--template=", "--object-format="+format); err != nil {
		remove()
		return nil, err
	}
	repo.Env = append(repo.Env, sharedref.Author...)
	repo.Env = append(repo.Env, "GIT_LITERAL_PATHSPECS=1")
	return &Remote{
		repo:    repo,
		pointer: sharedref.Pointer{Repo: repo, Remote: "origin", Ref: "refs/heads/" + Branch},
		remove:  remove,
	}, nil
}

// Close removes the scratch repository.
func (r *Remote) Close() { r.remove() }

// DefaultBranch returns the one that the remote names, or "" if it names none.
func (r *Remote) DefaultBranch(ctx context.Context) (string, error) {
	out, err := r.repo.Output(ctx, "ls-remote", "--symref", "origin", "HEAD")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(out) {
		target, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, ok := strings.CutPrefix(target, "ref: refs/heads/"); ok && ref == "HEAD" {
			return branch, nil
		}
	}
	return "", nil
}

// Has reports whether a commit is in the history of the default branch.
func (r *Remote) Has(ctx context.Context, mainBranch, commit string) (bool, error) {
	return r.fetchUntil(ctx, mainBranch, func() bool { return r.isAncestor(ctx, commit, mainRef) })
}

// checkName returns an error if a branch is in the way of the proposal's. git keeps no
// branch whose name is a directory in another's.
func (r *Remote) checkName(ctx context.Context) error {
	above := path.Dir(r.pointer.Ref)
	below := r.pointer.Ref + "/"
	out, _ := r.repo.Output(ctx, "ls-remote", "origin", above, below+"*")
	for ref := range strings.FieldsSeq(out) {
		if ref == above || strings.HasPrefix(ref, below) {
			return sharedref.UsageError(fmt.Sprintf("nothing was proposed, since git cannot keep a branch %s "+
				"beside the remote's branch %s; rename or delete that, and publish the same reports again",
				Branch, strings.TrimPrefix(ref, "refs/heads/")))
		}
	}
	return nil
}

func (r *Remote) isAncestor(ctx context.Context, commit, of string) bool {
	_, err := r.repo.Output(ctx, "merge-base", "--is-ancestor", commit, of)
	return err == nil
}

// fetchUntil fetches ever more of both branches' histories. It returns false if even
// the whole is not enough.
func (r *Remote) fetchUntil(ctx context.Context, mainBranch string, enough func() bool) (bool, error) {
	for {
		// As a pattern the proposal may be missing, and is then pruned here too.
		_, err := r.repo.Output(ctx, "fetch", "--quiet", "--no-tags", "--prune", "--no-recurse-submodules",
			fmt.Sprint("--depth=", depths[r.depth]), "--", "origin",
			"+refs/heads/"+mainBranch+":"+mainRef,
			"+"+r.pointer.Ref+"*:"+proposalRef+"*")
		if err != nil {
			return false, err
		}
		if enough() {
			return true, nil
		}
		if r.depth == len(depths)-1 {
			return false, nil
		}
		r.depth++
	}
}
