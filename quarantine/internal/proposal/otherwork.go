package proposal

import (
	"context"
	"fmt"
	"strings"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/quarantine/internal/sharedref"
)

// This file tells what people have added to the proposal from what it only has below it.

// droppedStart returns the latest commit that the proposal was made on or has merged, of those
// that a forced push has taken off the default branch since, or "". What lies below it is nobody's
// work on the proposal, and merging must not bring it back.
func (s *State) droppedStart(ctx context.Context) string {
	r := s.remote
	messages, _ := r.repo.Output(ctx, "log", "--topo-order", "--format=%B", s.main+".."+s.Tip)
	for line := range strings.Lines(messages) {
		_, commit, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if !strings.HasPrefix(line, markStart) || !git.IsCommitHash(commit) {
			continue
		}
		if r.isAncestor(ctx, commit, s.Tip) && !r.isAncestor(ctx, commit, s.main) {
			return commit
		}
	}
	return ""
}

func errDropped(mainBranch, commit string) error {
	return sharedref.UsageError(fmt.Sprintf("nothing was proposed, since the branch %s has changes of yours on top of %.7s, "+
		"which %s has dropped; rebase that branch with --onto, or delete it", Branch, commit, mainBranch))
}

// changesOtherFiles reports whether the proposal has changes to other files since a commit, which
// the default branch has not had. After a squashed merge it has, though it may have gone on.
func (s *State) changesOtherFiles(ctx context.Context, base string) (bool, error) {
	repo := s.remote.repo
	out, err := repo.Output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", base, s.Tip)
	if err != nil {
		return false, err
	}
	for _, path := range git.Names(out) {
		if path == s.path {
			continue
		}
		merged, err := s.mainHasHad(ctx, base, path)
		if err != nil || !merged {
			return !merged, err
		}
	}
	return false, nil
}

// mainHasHad reports whether the default branch has a file as the proposal does, or has had
// it so since a commit.
func (s *State) mainHasHad(ctx context.Context, base, path string) (bool, error) {
	repo := s.remote.repo
	changes, err := s.changesOnMain(ctx, base, path)
	if err != nil {
		return false, err
	}
	for _, commit := range append([]string{s.main}, changes...) {
		differences, err := repo.Output(ctx, "diff-tree", "-r", "--name-only", commit, s.Tip, "--", path)
		if err != nil || differences == "" {
			return err == nil, err
		}
	}
	return false, nil
}
