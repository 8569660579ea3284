package jobs

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/internal/shard"
	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/events"
	"github.com/gotestq/gotestq/runner/internal/gotool"
	"github.com/gotestq/gotestq/runner/internal/proc"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/result"
)

// maySplit is false for nearly every run, which is then spared the listing.
func (p *planner) maySplit() bool {
	return p.selection.Only != nil || p.timesTestsItself() || len(p.slowEarlier()) > 0
}

// timesTestsItself is true where --test-timeout cannot reach go test's own processes.
func (p *planner) timesTestsItself() bool { return p.w.TestTimeout > 0 && !proc.FindsTests }

// slowEarlier returns the whole time of each package that was slow, under Selection.Split.
func (p *planner) slowEarlier() map[string]float64 {
	if len(p.selection.Split) == 0 {
		return nil
	}
	slow := map[string]float64{}
	for _, run := range p.selection.Earlier {
		for _, pkg := range run.Packages {
			if seconds := shard.WholeTime(pkg); seconds >= shard.Slow {
				slow[pkg.Path] = seconds
			}
		}
	}
	return slow
}

// latest returns a package's latest earlier result, and the run that gave it.
func latest(earlier []*result.Run, path string) (*result.Run, *result.Package) {
	for _, run := range slices.Backward(earlier) {
		for _, pkg := range run.Packages {
			if pkg.Path == path {
				return run, pkg
			}
		}
	}
	return nil, nil
}

// wholeFlag returns a flag that wants each package in go test's one process.
func wholeFlag(line goflags.Line) string {
	for _, name := range append([]string{"bench", "o"}, goflags.Profiles...) {
		if line.Value(name) != "" {
			return "-" + name
		}
	}
	switch {
	case line.On("artifacts"):
		return "-artifacts"
	case line.CoverDir() != "":
		return "-test.gocoverdir"
	case line.ProfileArgs("") != nil:
		return "a profile"
	}
	return ""
}

// open reads a package's tests. It returns nil if they cannot be told to its binary.
func (p *planner) open(path string) *splitPackage {
	pkg, err := p.packages.find(path)
	if err != nil || pkg.Error != nil || len(pkg.TestFiles()) == 0 || wholeFlag(p.w.Line) != "" {
		return nil
	}
	suite := p.packages.open(path, p.w)
	tests := p.w.Suite(pkg).Selected()
	if !suite.Line.Only(tests).Fits() || !suite.Line.Skipping(tests).Fits() {
		return nil
	}
	return &splitPackage{suite: suite, all: tests, tests: tests, takesRest: true}
}

// whyWhole says why a package must not run with only some of its tests, if it must not.
func whyWhole(suite *testbin.Suite) string {
	if suite.SelectsItself() {
		return "its tests look at -run or -skip, by which a part gets its own"
	}
	if suite.KeepsSnapshots() {
		return "its TestMain may remove the snapshots that a part does not use"
	}
	return ""
}

// openOwed returns a package narrowed to the owed tests and the earlier ones that
// set their variables. It returns nil if the whole package has to run, as when one
// of the tests was renamed.
func (p *planner) openOwed(path string, owed []string) *splitPackage {
	sp := p.open(path)
	if sp == nil || whyWhole(sp.suite) != "" {
		return nil
	}
	wanted := map[string]bool{}
	for _, name := range owed {
		if !slices.Contains(sp.all, testname.Top(name)) {
			return nil
		}
		wanted[testname.Top(name)] = true
	}
	sp.tests = nil
	sp.takesRest = false
	sp.owed = owed
	for _, test := range slices.Backward(sp.all) {
		feeds := func(later string) bool { return sp.suite.Source.Feeds(test, later) }
		if wanted[test] || slices.ContainsFunc(sp.tests, feeds) {
			sp.tests = append(sp.tests, test)
		}
	}
	slices.Reverse(sp.tests)
	return sp
}

// findCandidates returns those of some packages that are slow, and that Selection.Split names.
func (p *planner) findCandidates(ctx context.Context, paths []string) map[string]*splitPackage {
	if p.candidates != nil {
		return p.candidates
	}
	p.candidates = map[string]*splitPackage{}
	slow := slowestFirst(paths, p.slowEarlier())
	if len(slow) == 0 {
		return p.candidates
	}
	if flag := wholeFlag(p.w.Line); flag != "" {
		p.rec.note("no package was split: %s needs each in one process", flag)
		return p.candidates
	}
	slow = p.namedBySplit(ctx, slow)

	// A plan splits only the slowest, so the others' source is not worth reading.
	slots := parallelism(p.w)
	if p.selection.Shards > 1 { // whose machines may differ
		slots = p.selection.Shards
	}
	for _, path := range slow[:min(len(slow), 4*slots)] {
		sp := p.open(path)
		if sp == nil {
			continue
		}
		if why := whyWhole(sp.suite); why != "" {
			p.rec.note("%s was not split: %s", path, why)
			continue
		}
		p.candidates[path] = sp
	}
	return p.candidates
}

func (p *planner) namedBySplit(ctx context.Context, paths []string) []string {
	if slices.Contains(p.selection.Split, "...") {
		return paths
	}
	packages, _ := p.w.List(ctx, p.selection.Split)
	named := map[string]bool{}
	for _, pkg := range packages {
		if pkg.Name != "" {
			named[pkg.ImportPath] = true
		}
	}
	if len(named) == 0 {
		p.rec.note("--split=%s names no package; give a pattern as for go test, such as ./store/...",
			strings.Join(p.selection.Split, ","))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !named[path] })
}

// describe describes a package for shard.Plan. sp is nil for one that stays whole.
func (p *planner) describe(path string, seconds float64, sp *splitPackage) shard.Package {
	_, earlier := latest(p.selection.Earlier, path)
	if sp == nil || earlier == nil || len(p.selection.Split) == 0 {
		return shard.Package{Path: path, Seconds: seconds}
	}
	times := shard.TimesOf(earlier)
	return shard.Package{Path: path, Seconds: times.Of(sp.tests), Tests: sp.tests, Times: times}
}

// takeSplit divides packages into those for go test, and those that gotestq runs itself.
func (p *planner) takeSplit(ctx context.Context, all listing, paths []string) (whole []string, split []*splitPackage) {
	if !p.maySplit() {
		return paths, nil
	}
	own := p.ownPackages(paths)
	cached := p.cachedAmong(ctx, all, paths, own)
	uncached := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return cached[path] })
	candidates := p.findCandidates(ctx, uncached)
	var packages []shard.Package
	for _, path := range uncached {
		sp := candidates[path]
		if sp != nil && own[path] != nil {
			sp = own[path]
		}
		packages = append(packages, p.describe(path, p.timings()[path], sp))
	}

	schedule := shard.Plan(packages, parallelism(p.w))
	for _, path := range paths {
		parts := schedule.Parts[path]
		if parts == nil && own[path] == nil {
			whole = append(whole, path)
			continue
		}
		sp := cmp.Or(own[path], candidates[path])
		if parts == nil {
			parts = []shard.Part{{Tests: sp.tests}}
		}
		for _, planned := range parts {
			sp.parts = append(sp.parts, &part{Part: planned})
		}
		split = append(split, sp)
	}
	return whole, split
}

// ownPackages returns those that go test cannot run, even if they are not split here.
func (p *planner) ownPackages(paths []string) map[string]*splitPackage {
	own := map[string]*splitPackage{}
	for _, path := range paths {
		sp := p.shared[path]
		if owed := p.selection.Only[path]; sp == nil && p.onlyOwed && len(owed) > 0 {
			sp = p.openOwed(path, owed)
		}
		if sp == nil && p.timesTestsItself() {
			sp = p.open(path)
		}
		own[path] = sp
	}
	return own
}

// cachedAmong returns the slow packages whose results go test has in its cache. They cost
// nothing, so they are not split, and leave their slots to the parts of others.
// go has no flag to ask this. What it compiles to find out is needed anyway.
func (p *planner) cachedAmong(ctx context.Context, all listing, paths []string, own map[string]*splitPackage) map[string]bool {
	slow := slices.DeleteFunc(slowestFirst(paths, p.slowEarlier()), func(path string) bool { return own[path] != nil })
	if len(slow) == 0 || !p.worthAskingCache() {
		return nil
	}
	launcher, err := gotool.WithoutLinker()
	if err != nil {
		return nil
	}
	tool, line, err := p.w.FirstPass(ctx, p.reruns.Conditions, slices.Collect(maps.Values(all.byPath)))
	if err != nil {
		return nil
	}
	if line.Covers() {
		line = line.With("coverprofile", "").With("cover", "true")
	}
	line = line.Skipping(p.groups(all, paths)[0].Skip).With("toolexec", launcher)
	cmd := tool.Command(line.Narrowed(tool.Dir, slow).JSONArgs()...)
	cmd.Env = append(cmd.Env, p.w.TestEnv(p.reruns.Conditions, 1)...)

	cached := map[string]bool{}
	decoder := &events.Decoder{Other: func([]byte) {}, Event: func(e *result.Event) {
		if e.Action == "pass" && e.Test == "" {
			cached[e.Package] = true
		}
	}}
	_, _ = proc.Run(ctx, cmd, proc.Options{Stdout: decoder, Stderr: io.Discard}) // a wrong answer only costs time
	return cached
}

func (p *planner) worthAskingCache() bool {
	line := p.w.Line
	if parallelism(p.w) == 1 || wholeFlag(line) != "" {
		return false // nothing will be split
	}
	return p.mayBeCached() && line.Value("toolexec") == "" // which the question needs for itself
}
