package proposal

import (
	"bytes"
	"context"
	"strings"
)

// Title is that of the commit. It names no test, since a forge obeys words such as
// "closes #1" and "[skip ci]" in a commit's message.
const Title = "Update the test quarantine"

// commit makes the proposal's next commit, with this text for the file.
func (s *State) commit(ctx context.Context, text []byte) (string, error) {
	if !s.hasOtherWork {
		return s.commitOn(ctx, text, s.main)
	}
	base, err := s.remote.repo.Line(ctx, "merge-base", s.main, s.Tip)
	if err != nil {
		return "", err
	}
	atBase, _, err := s.remote.file(ctx, base, s.path)
	if err != nil {
		return "", err
	}
	if bytes.Equal(atBase, s.Current()) {
		return s.commitOn(ctx, text, s.Tip)
	}

	// The text has the default branch's changes already. Unless git is told so, the forge
	// would make them once more: it would see a conflict, or drop an entry that has come back.
	merged, err := s.mergedTree(ctx, base, text)
	if err != nil {
		return "", err
	}
	if merged == "" {
		return s.commitOn(ctx, text, s.Tip)
	}
	return s.commitTree(ctx, merged, s.Tip, s.main)
}

func (s *State) commitOn(ctx context.Context, text []byte, parent string) (string, error) {
	if _, err := s.remote.repo.Output(ctx, "read-tree", parent); err != nil {
		return "", err
	}
	if err := s.stage(ctx, text, parent); err != nil {
		return "", err
	}
	tree, err := s.remote.repo.Line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	return s.commitTree(ctx, tree, parent)
}

// mergedTree joins both branches, with this text for the file. It returns "" if both have
// changed another file, which is for people to merge.
func (s *State) mergedTree(ctx context.Context, base string, text []byte) (string, error) {
	repo := s.remote.repo
	if _, err := repo.Output(ctx, "read-tree", "--empty"); err != nil {
		return "", err
	}
	if _, err := repo.Output(ctx, "read-tree", "-i", "-m", "--aggressive", base, s.Tip, s.main); err != nil {
		return "", err
	}
	if err := s.stage(ctx, text, s.Tip); err != nil {
		return "", err
	}
	unmerged, err := repo.Output(ctx, "ls-files", "--unmerged")
	if err != nil || unmerged != "" {
		return "", err
	}
	return repo.Line(ctx, "write-tree")
}

// stage puts the file in the index, with the mode that it has in a commit.
func (s *State) stage(ctx context.Context, text []byte, commit string) error {
	repo := s.remote.repo
	_, mode, err := s.remote.file(ctx, commit, s.path)
	if err != nil {
		return err
	}
	blob, err := repo.Feed(ctx, string(text), "hash-object", "-w", "--stdin")
	if err != nil {
		return err
	}
	entry := mode + " " + strings.TrimSpace(blob) + "\t" + s.path + "\x00"
	_, err = repo.Feed(ctx, entry, "update-index", "-z", "--index-info")
	return err
}

func (s *State) commitTree(ctx context.Context, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", Title, "-m", s.takenInMark() + s.main, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return s.remote.repo.Line(ctx, args...)
}
