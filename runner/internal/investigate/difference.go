package investigate

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/fault"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/revision"
	"github.com/gotestq/gotestq/runner/internal/testbin"
)

// difference is how this code differs from the old code, for one package's tests. All its
// names are paths from the workspace's root.
type difference struct {
	// old and now are the files that the tests are built from.
	old, now revision.Files
	// others are the files that differ, and that they are not built from.
	others []string
	// readsUnseen is true if the tests may read a file without a trace in go's log.
	readsUnseen bool
	// hasNewSleep is true if a sleep is new or edited.
	hasNewSleep bool
	// helperDirs are the packages that serve only tests. They are looked for only if another
	// package than the tested one differs.
	helperDirs []string
}

func readDifference(ctx context.Context, old, now *testbin.Suite) (*difference, error) {
	d := &difference{readsUnseen: now.Source.HasMain}
	var err error
	d.old, err = builtFrom(ctx, old)
	if err != nil {
		return nil, err
	}
	d.now, err = builtFrom(ctx, now)
	if err != nil {
		return nil, err
	}
	d.hasNewSleep = revision.HasNewSleep(d.old, d.now)
	if err := d.findHelpers(ctx, now); err != nil {
		return nil, err
	}
	for _, text := range d.now {
		if bytes.Contains(text, []byte(`"os/exec"`)) || bytes.Contains(text, []byte(`import "C"`)) {
			d.readsUnseen = true
		}
	}

	repo, err := now.Repository(ctx, now.Package.Dir)
	if err != nil {
		return nil, err
	}
	differing, err := repo.Differences(ctx, old.Commit())
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Concat(differing.Tracked, differing.Untracked) {
		name := fromRoot(now, path)
		isBuilt := d.old[name] != nil || d.now[name] != nil
		if !isBuilt && !revision.Same(name, old.ReadSource(name), now.ReadSource(name)) {
			d.others = append(d.others, name)
		}
	}
	return d, nil
}

func (d *difference) findHelpers(ctx context.Context, s *testbin.Suite) error {
	dirFromRoot := func(dir string) string { return fromRoot(s, checkout.Resolved(dir)) }
	own := dirFromRoot(s.Package.Dir)
	isElsewhere := func(name string) bool { return filepath.Dir(name) != own }
	if !slices.ContainsFunc(revision.Changed(d.old, d.now), isElsewhere) {
		return nil
	}
	dirs, err := s.HelperDirs(ctx)
	for _, dir := range dirs {
		d.helperDirs = append(d.helperDirs, dirFromRoot(dir))
	}
	return err
}

// builtFrom leaves out downloaded modules, for which go.mod stands.
func builtFrom(ctx context.Context, s *testbin.Suite) (revision.Files, error) {
	inputs, err := s.Inputs(ctx, []string{s.Package.ImportPath})
	if err != nil {
		return nil, err
	}
	files := revision.Files{}
	for _, path := range inputs.Files {
		if checkout.Within(path, s.Go.Env.GOMODCACHE) {
			continue
		}
		if text, err := os.ReadFile(path); err == nil { // the generated main is listed too
			files[fromRoot(s, path)] = text
		}
	}
	return files, nil
}

// fromRoot gives a file the same name in the checkout and in a copy, even outside the root.
func fromRoot(s *testbin.Suite, path string) string {
	resolved := filepath.Join(checkout.Resolved(filepath.Dir(path)), filepath.Base(path))
	rel, err := filepath.Rel(checkout.Resolved(s.Root), resolved)
	if err != nil {
		return path
	}
	return rel
}

// isProse is for the files that differ along with any fix, or with none.
func isProse(name string) bool {
	return strings.HasSuffix(name, ".md") || strings.HasSuffix(name, "quarantine.yaml")
}

// looksEmpty is true if no file differs that a test is likely to read.
func (d *difference) looksEmpty() bool {
	return len(revision.Changed(d.old, d.now)) == 0 && !d.differsInMoreThanProse()
}

func (d *difference) differsInMoreThanProse() bool {
	return slices.ContainsFunc(d.others, func(name string) bool { return !isProse(name) })
}

// isEmpty is true if nothing differs that the tests are built from, or have read.
func (d *difference) isEmpty(opened map[string]bool) bool {
	if len(revision.Changed(d.old, d.now)) > 0 || d.changesData(opened) {
		return false
	}
	return !d.readsUnseen || !d.differsInMoreThanProse()
}

// changesData reports whether a file differs that the tests have read, or embed.
func (d *difference) changesData(opened map[string]bool) bool {
	if slices.ContainsFunc(d.others, func(name string) bool { return opened[name] }) {
		return true
	}
	old := d.testCode(d.old)
	now := d.testCode(d.now)
	return slices.ContainsFunc(revision.Changed(d.old, d.now), func(name string) bool {
		return revision.Embeds(old, name) || revision.Embeds(now, name)
	})
}

// changesTest reports whether a test or one of its helpers reads otherwise.
func (d *difference) changesTest(test string) bool {
	return len(d.changedAmong([]string{testname.Top(test)})) > 0
}

// changedAmong returns those of some top-level tests that read otherwise, or whose helpers do.
func (d *difference) changedAmong(tests []string) []string {
	return revision.ChangedTests(tests, d.testCode(d.old), d.testCode(d.now))
}

// addsToTests reports whether a new or edited line of test code has a word.
func (d *difference) addsToTests(word string) bool {
	return slices.Contains(revision.NewWords(d.testCode(d.old), d.testCode(d.now)), word)
}

func (d *difference) codeOf(test string, files revision.Files) []string {
	return revision.CodeOf(testname.Top(test), d.testCode(files))
}

func (d *difference) testCode(files revision.Files) revision.Files { return d.split(files).Tests }

// split tells the test code among the Go files of a version. Code under test does not turn
// into a helper by importing testing.
func (d *difference) split(files revision.Files) revision.Version {
	v := revision.Version{Code: revision.Files{}, Tests: revision.Files{}}
	for name, text := range files {
		if !strings.HasSuffix(name, ".go") {
			continue
		}
		first := text
		if old, existed := d.old[name]; existed {
			first = old
		}
		if fault.IsTestCode(name, first) || d.isInHelper(name) {
			v.Tests[name] = text
		} else {
			v.Code[name] = text
		}
	}
	return v
}

func (d *difference) isInHelper(name string) bool {
	return slices.Contains(d.helperDirs, filepath.Dir(name))
}

// shipped returns the Go files that a program would be built from too, whatever they import.
func (d *difference) shipped(files revision.Files) revision.Files {
	code := maps.Clone(files)
	maps.DeleteFunc(code, func(name string, _ []byte) bool {
		return !strings.HasSuffix(name, ".go") || gotext.IsTestFile(name) || d.isInHelper(name)
	})
	return code
}

// oldTests returns what turns a suite of this code into the old tests on this code.
func (d *difference) oldTests(in *testbin.Suite) map[string][]byte {
	files := map[string][]byte{}
	for _, name := range revision.Changed(d.testCode(d.old), d.testCode(d.now)) {
		files[filepath.Join(in.Root, name)] = d.old[name]
	}
	return files
}

// statementsOf returns those of a version's test code, as symptoms name them.
func (d *difference) statementsOf(s *testbin.Suite, files revision.Files) map[string]bool {
	statements := map[string]bool{}
	for name, text := range d.testCode(files) {
		path := filepath.Join(s.Root, name)
		for line := range bytes.Count(text, []byte("\n")) + 1 {
			statements[statementAt(s, path, line+1)] = true
		}
	}
	delete(statements, "")
	return statements
}

// statementAt spaces it as a symptom does.
func statementAt(s *testbin.Suite, path string, line int) string {
	return strings.Join(strings.Fields(s.Source.Statement(s.Abs(path), line).Text), " ")
}
