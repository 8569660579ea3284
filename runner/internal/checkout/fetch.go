package checkout

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/git"
)

// fetchTime is all that finding one base, or getting its files, may take.
const fetchTime = time.Minute

var errSlowFetch = fmt.Errorf("origin gave no answer within %v", fetchTime)

// Fetched reports whether anything had to be fetched.
func (r *Repository) Fetched() bool { return r.fetched.Load() != nil }

// Provide fetches a commit, unless the clone has all of its files that differ from
// the checkout's.
func (r *Repository) Provide(ctx context.Context, commit string) error {
	if r.hasFiles(ctx, commit) {
		return nil
	}
	r.fetching.Lock()
	defer r.fetching.Unlock()
	ctx, stop := context.WithTimeoutCause(ctx, fetchTime, errSlowFetch)
	defer stop()
	origin, err := r.origin(ctx, commit)
	if err == nil {
		err = fetch(ctx, origin, 1, commit)
	}
	if err != nil {
		return cannotFetch(fmt.Sprintf("%.7s", commit), err)
	}
	return nil
}

func (r *Repository) hasFiles(ctx context.Context, commit string) bool {
	differing, err := r.differing(ctx, r.git(), commit)
	if err != nil {
		return false
	}
	var blobs strings.Builder
	for _, blob := range differing {
		if blob != "" {
			blobs.WriteString(blob + "\n")
		}
	}
	found, err := r.git().Feed(ctx, blobs.String(), slices.Concat(readOnly, []string{"cat-file", "--batch-check"})...)
	return err == nil && !strings.Contains(found, " missing")
}

// tipOnOrigin returns a branch's commit there, or "" if origin does not tell.
func (r *Repository) tipOnOrigin(ctx context.Context, branch string) string {
	if r.offline {
		return ""
	}
	ctx, stop := context.WithTimeout(ctx, fetchTime)
	defer stop()
	line, _ := r.git().Line(ctx, "ls-remote", "--", "origin", "refs/heads/"+branch)
	tip, _, _ := strings.Cut(line, "\t")
	return tip
}

// depths are tried in turn. Most branches are short, and the last is the whole history.
var depths = []int{32, 512, math.MaxInt32}

// fetchMergeBase is mergeBase for a clone that lacks ref, or the history between.
func (r *Repository) fetchMergeBase(ctx context.Context, head, ref string) (string, error) {
	r.fetching.Lock()
	defer r.fetching.Unlock()
	ctx, stop := context.WithTimeoutCause(ctx, fetchTime, errSlowFetch)
	defer stop()
	what := "the history since " + strings.TrimPrefix(ref, "refs/remotes/")
	origin, err := r.origin(ctx, head)
	if err != nil {
		return "", cannotFetch(what, err)
	}
	wanted, target, err := r.wants(ctx, head, ref)
	if err != nil {
		return "", err
	}
	// The fetch must not see the clone's objects, or it would take a commit's files for granted.
	withClone := withEnv(origin, borrowing(r.common))
	for _, depth := range depths {
		if err := fetch(ctx, origin, depth, wanted...); err != nil {
			return "", cannotFetch(what, err)
		}
		if base, err := withClone.Line(ctx, "merge-base", target, head); err == nil {
			return base, nil
		}
	}
	return "", unrelated(ref)
}

// wants returns what to fetch for the histories of head and of ref, and ref's name there.
func (r *Repository) wants(ctx context.Context, head, ref string) (wanted []string, target string, err error) {
	name := ref
	steps := ""
	if i := strings.IndexAny(ref, "~^"); i >= 0 {
		name = ref[:i]
		steps = ref[i:]
	}
	tips := []string{head}
	target = r.Commit(ctx, name)
	if target != "" {
		tips = append(tips, target)
	} else {
		target = "refs/gotestq/target"
		wanted = []string{"+" + strings.TrimPrefix(name, "origin/") + ":" + target}
	}
	if !r.IsShallow() {
		return wanted, target + steps, nil
	}
	// origin has the commits at which the clone was cut, even if it lacks newer ones.
	cut, err := r.git().Output(ctx, slices.Concat([]string{"rev-list", "--max-parents=0"}, tips, []string{"--"})...)
	return append(wanted, strings.Fields(cut)...), target + steps, err
}

// origin returns git in the scratch repository, with the checkout's way to origin.
func (r *Repository) origin(ctx context.Context, commit string) (git.Repo, error) {
	if r.offline {
		return git.Repo{}, errors.New("fetching is turned off")
	}
	access, exists := r.git().AccessTo(ctx, "origin")
	if !exists {
		return git.Repo{}, errors.New("it has no remote named origin")
	}
	if r.fetched.Load() == nil {
		dir, err := r.scratch()
		if err != nil {
			return git.Repo{}, err
		}
		if err := makeGitDir(dir, commit, map[string]string{"HEAD": "ref: refs/heads/none\n"}); err != nil {
			return git.Repo{}, err
		}
		r.fetched.Store(&dir)
	}
	return access.In(*r.fetched.Load()), nil
}

func fetch(ctx context.Context, origin git.Repo, depth int, wanted ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", fmt.Sprint("--depth=", depth), "--", "origin"}
	_, err := origin.Output(ctx, append(args, wanted...)...)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func cannotFetch(what string, err error) error {
	return fmt.Errorf("this clone lacks %s, which could not be fetched (%w); let the job fetch from origin, "+
		"or give it the whole history (fetch-depth: 0 in GitHub Actions, GIT_DEPTH: 0 in GitLab CI)", what, err)
}
