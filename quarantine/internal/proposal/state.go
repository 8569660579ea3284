package proposal

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/quarantine/internal/sharedref"
	"github.com/gotestq/gotestq/quarantine/internal/yamlfile"
)

// State is one file on both branches, as they were read or last written. Where a commit
// lacks the file, it is empty.
type State struct {
	// Tip is the proposal's commit, or "" if there is no such branch.
	Tip string
	// Proposed is the file there.
	Proposed []byte
	// Versions are the default branch's, from the last that the proposal has taken in to its tip.
	// There is always one.
	Versions [][]byte

	remote *Remote
	path   string
	main   string // the default branch's commit
	// hasOtherWork is true if the proposal changes other files, as the default branch has not.
	hasOtherWork bool
	// isOnDropped is true if it lies on a commit that was forced off the default branch.
	isOnDropped bool
}

// Current is the file on the default branch.
func (s *State) Current() []byte { return s.Versions[len(s.Versions)-1] }

// Read fetches both branches. path is from the repository's root, with slashes.
func (r *Remote) Read(ctx context.Context, mainBranch, path string) (*State, error) {
	s := &State{remote: r, path: path}
	var base string
	related, err := r.fetchUntil(ctx, mainBranch, func() bool {
		s.main = r.repo.Commit(ctx, mainRef)
		s.Tip = r.repo.Commit(ctx, proposalRef)
		base, _ = r.repo.Line(ctx, "merge-base", s.main, cmp.Or(s.Tip, s.main))
		return base != ""
	})
	if err != nil {
		return nil, err
	}
	if !related {
		return nil, sharedref.UsageError(fmt.Sprintf("the branch %s has no commit in common with %s; "+
			"rename or delete it", Branch, mainBranch))
	}

	var dropped string
	if s.Tip != "" {
		dropped = s.droppedStart(ctx)
	}
	s.isOnDropped = dropped != ""
	base = cmp.Or(dropped, base)

	s.Versions, err = s.VersionsSince(ctx, s.lastTakenIn(ctx, base))
	if err != nil || s.Tip == "" {
		return s, err
	}
	s.Proposed, _, err = r.file(ctx, s.Tip, path)
	if err != nil {
		return nil, err
	}
	s.hasOtherWork, err = s.changesOtherFiles(ctx, base)
	if err == nil && s.hasOtherWork && s.isOnDropped {
		return nil, errDropped(mainBranch, dropped)
	}
	return s, err
}

const markStart = "Gotestq-Base-"

// takenInMark begins the line of a commit's message that names a commit of the default
// branch. Several files can share the proposal, so each has its own mark.
func (s *State) takenInMark() string {
	sum := sha256.Sum256([]byte(s.path))
	return fmt.Sprintf("%s%x: ", markStart, sum[:4])
}

// lastTakenIn returns the latest commit of the default branch whose changes to the file the
// proposal has. Commits on top of people's can leave the merge base behind, and a change
// that was taken in twice would undo what was done on the proposal in between.
func (s *State) lastTakenIn(ctx context.Context, mergeBase string) string {
	if s.Tip == "" {
		return mergeBase
	}
	r := s.remote
	message, _ := r.repo.Output(ctx, "log", "-1", "--format=%B", "--fixed-strings", "--grep="+s.takenInMark(),
		s.main+".."+s.Tip)
	_, rest, _ := strings.Cut(message, s.takenInMark())
	commit, _, _ := strings.Cut(rest, "\n")
	if !git.IsCommitHash(commit) {
		return mergeBase
	}
	// People may have merged the default branch since, or have forced it elsewhere.
	if !r.isAncestor(ctx, mergeBase, commit) || !r.isAncestor(ctx, commit, s.main) {
		return mergeBase
	}
	return commit
}

// maxVersions bounds the work for a proposal that was left for a long time. The latest
// versions are kept.
const maxVersions = 100

// VersionsSince returns the file as the default branch has had it, from one of its commits
// that was fetched to its tip.
func (s *State) VersionsSince(ctx context.Context, base string) ([][]byte, error) {
	changes, err := s.changesOnMain(ctx, base, s.path)
	if err != nil {
		return nil, err
	}
	var versions [][]byte
	commits := slices.Concat([]string{base}, changes, []string{s.main})
	for _, commit := range slices.Compact(commits) {
		text, _, err := s.remote.file(ctx, commit, s.path)
		if err != nil {
			return nil, err
		}
		versions = append(versions, text)
	}
	return slices.CompactFunc(versions, bytes.Equal), nil
}

// changesOnMain returns the default branch's commits since one that changed a file, oldest first.
func (s *State) changesOnMain(ctx context.Context, base, path string) ([]string, error) {
	out, err := s.remote.repo.Output(ctx, "rev-list", "--first-parent", "--reverse",
		fmt.Sprint("--max-count=", maxVersions), base+".."+s.main, "--", path)
	return strings.Fields(out), err
}

const plainMode = "100644"

// file returns a file of a commit, and its mode.
func (r *Remote) file(ctx context.Context, commit, path string) (text []byte, mode string, err error) {
	line, err := r.repo.Output(ctx, "ls-tree", "--long", "--full-tree", commit, "--", path)
	if err != nil || line == "" {
		return nil, plainMode, err
	}
	words := strings.Fields(line) // MODE TYPE OBJECT SIZE NAME
	mode = words[0]
	size, _ := strconv.Atoi(words[3])
	if !strings.HasPrefix(mode, "100") || size > yamlfile.MaxSize {
		return nil, "", sharedref.UsageError(fmt.Sprintf("in commit %.7s, %s is not a plain file of at most %d MiB; "+
			"correct that, or name another file with --quarantine", commit, path, yamlfile.MaxSize>>20))
	}
	out, err := r.repo.Output(ctx, "cat-file", "blob", words[2])
	return []byte(out), mode, err
}

// Outcome is what [State.Write] did to the branch.
type Outcome int

// The outcomes.
const (
	Unchanged Outcome = iota
	Pushed
	Deleted // since nothing was left to propose
)

// IsSpent reports whether a proposal of this text would change nothing.
func (s *State) IsSpent(text []byte) bool {
	return bytes.Equal(text, s.Current()) && !s.hasOtherWork
}

// Write makes the branch propose this text for the file. The error may be
// [sharedref.ErrMoved] or [sharedref.ErrRefused].
func (s *State) Write(ctx context.Context, text []byte) (Outcome, error) {
	if s.IsSpent(text) {
		if s.Tip == "" {
			return Unchanged, nil
		}
		return Deleted, s.moveTo(ctx, "", nil)
	}

	// Each push starts the proposal's checks again. So it follows the default branch only
	// if the file has changed there, which has to be taken in.
	if s.Tip != "" && bytes.Equal(text, s.Proposed) && len(s.Versions) == 1 && !s.isOnDropped {
		return Unchanged, nil
	}
	commit, err := s.commit(ctx, text)
	if err != nil {
		return Unchanged, err
	}
	return Pushed, s.moveTo(ctx, commit, text)
}

func (s *State) moveTo(ctx context.Context, commit string, text []byte) error {
	err := s.remote.pointer.Swap(ctx, s.Tip, commit)
	if errors.Is(err, sharedref.ErrRefused) {
		return cmp.Or(s.remote.checkName(ctx), err)
	}
	if err != nil {
		return err
	}
	s.Tip = commit
	s.Proposed = text
	s.isOnDropped = false
	s.Versions = [][]byte{s.Current()}
	return nil
}

// HasMoved reports whether another push has come, or may have, since the branch was read.
func (s *State) HasMoved(ctx context.Context) bool {
	now, err := s.remote.pointer.Tip(ctx)
	return err != nil || now != s.Tip
}
