package jobs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gotestq/gotestq/internal/coverage"
	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/internal/shard"
	"github.com/gotestq/gotestq/runner/internal/events"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// splitPackage is a package whose first pass gotestq runs itself, in one process or
// more, since go test gives all its packages one selection and one process each.
type splitPackage struct {
	suite *testbin.Suite
	// all are the package's selected tests, and tests those of this run.
	all, tests []string
	// takesRest is true if this run also has any test that the source does not show.
	takesRest bool
	// owed, under Selection.Only, are the tests and subtests that it is run for.
	owed  []string
	parts []*part
}

// part is one process of a splitPackage's first pass.
type part struct {
	shard.Part
	rerunner *rerunner
	// record and profile are what it gave, unless err says why it did not run to its end.
	record  *events.Record
	profile *coverage.Profile
	err     error
	// judged is its result, if it had anything to judge.
	judged *result.Package
}

func (sp *splitPackage) path() string { return sp.suite.Package.ImportPath }

// suiteOf returns the suite narrowed to a part. One part is told what to leave out, in
// place of what to run, so that no test can fall between the parts.
func (sp *splitPackage) suiteOf(p *part) *testbin.Suite {
	return sp.narrowed(func(line goflags.Line) goflags.Line {
		if sp.takesRest && p == sp.parts[0] {
			return line.Skipping(sp.outside(p))
		}
		return line.Only(p.Tests)
	})
}

// narrowed runs to its end under -failfast too, since its failure may prove to be none.
func (sp *splitPackage) narrowed(narrow func(goflags.Line) goflags.Line) *testbin.Suite {
	return sp.suite.Narrowed(func(line goflags.Line) goflags.Line {
		if line.On("failfast") {
			line = line.With("failfast", "false")
		}
		return narrow(line)
	})
}

// outside returns the package's selected tests that are not in the part.
func (sp *splitPackage) outside(p *part) []string {
	in := setOf(p.Tests)
	return slices.DeleteFunc(slices.Clone(sp.all), func(test string) bool { return in[test] })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// splitPass is the first pass of the packages that go test does not get. Their parts
// take the slots under -p that go has no package left for.
type splitPass struct {
	first  *firstPass
	judges *judges
	// earlier are the runs that tell which skips are nothing new.
	earlier []*result.Run

	mu sync.Mutex
	// unbuilt are left to go test after all, which says best what is wrong with them.
	unbuilt []string
}

// runBeside runs a plan's go commands, and its split packages beside them. It reports
// whether any go command failed.
func (s *splitPass) runBeside(ctx context.Context, p plan, planner *planner) (bool, error) {
	if len(p.split) == 0 {
		return s.first.run(ctx, p.groups)
	}
	slots := s.judges.slots
	slots.packagesDone(len(p.split))
	slots.expect(len(s.first.packages.selected()))
	linking := semaphore.NewWeighted(int64(slots.size))
	var running sync.WaitGroup
	for _, sp := range p.split {
		running.Go(func() {
			if s.link(ctx, sp, linking) {
				s.run(ctx, sp)
			}
		})
	}
	failed, err := s.first.run(ctx, p.groups)
	slots.goTestEnded()
	running.Wait()
	if len(s.unbuilt) == 0 || err != nil {
		return failed, err
	}

	slices.Sort(s.unbuilt)
	all, _ := s.first.packages.list()
	alsoFailed, err := s.first.run(ctx, planner.groups(all, s.unbuilt))
	return failed || alsoFailed, err
}

// link has the package vetted too, which go test will not see.
func (s *splitPass) link(ctx context.Context, sp *splitPackage, linking *semaphore.Weighted) bool {
	if linking.Acquire(ctx, 1) != nil {
		return false
	}
	defer linking.Release(1)
	vetted := s.first.reruns.Conditions
	vetted.Vet = true
	if sp.suite.Build(ctx, vetted) == nil {
		return true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unbuilt = append(s.unbuilt, sp.path())
	return false
}

// run runs a package's parts, the slowest first, and starts the job that judges them.
func (s *splitPass) run(ctx context.Context, sp *splitPackage) {
	rec := s.first.rec
	rec.start(sp.path())
	rec.emit(&result.Event{Time: time.Now(), Action: "start", Package: sp.path()})
	view := &partsView{emit: rec.emit}
	slowestFirst := func(a, b *part) int { return cmp.Compare(b.Seconds, a.Seconds) }
	var running sync.WaitGroup
	for _, p := range slices.SortedStableFunc(slices.Values(sp.parts), slowestFirst) {
		p.rerunner = s.judges.newRerunner(sp.path(), sp.suiteOf(p))
		release, err := s.judges.slots.acquire(ctx, false)
		if err != nil {
			p.err = err
			continue
		}
		running.Go(func() {
			defer release()
			p.err = s.runPart(ctx, p, view)
		})
	}
	running.Wait()
	view.close(sp)

	s.judges.running.Go(func() {
		defer sp.suite.Close()
		rec.settle(s.judge(ctx, sp))
	})
}

func (s *splitPass) runPart(ctx context.Context, p *part, view *partsView) error {
	failed := map[string]bool{}
	skipped := map[string]bool{}
	out := testbin.Output{Attempt: 1, NewLog: s.first.logs.New, Emit: func(e *result.Event) {
		view.show(e, skipped)
		s.first.failures.see(e, failed, s.judges.budget)
	}}
	suite := p.rerunner.suite()
	var err error
	if suite.Line.Covers() {
		out.CoverProfile, err = s.first.coverage.scratchFile()
		if err != nil {
			return err
		}
	}
	p.record, err = suite.Record(ctx, p.rerunner.complete(trial.Trial{Everyone: true, OwnDirs: true}), out)
	if p.record != nil {
		s.judges.budget.addTestTime(p.record.Elapsed)
	}
	if info, statErr := os.Stat(out.CoverProfile); statErr == nil && info.Size() > 0 {
		p.profile, _ = readProfile(out.CoverProfile) // nil if a crash cut it off
	}
	return err
}

// judge gives the package's one result. The parts have their turns one by one, so
// that no rerun meets another process of the same package.
func (s *splitPass) judge(ctx context.Context, sp *splitPackage) *result.Package {
	var results []*result.Package
	for _, p := range sp.parts {
		results = append(results, s.judgePart(ctx, sp, p))
	}
	joined := shard.JoinParts(results)
	if len(sp.parts) > 1 || len(sp.tests) < len(sp.all) {
		earlier, before := latest(s.earlier, sp.path())
		known := newKnownSkips(earlier, before, s.first.rec.run, results)
		whole := wholeRuns{judges: s.judges, pkg: sp, joined: joined}
		whole.overrule(ctx, sp.doubtedSkips(results, known))
	}
	s.addCoverage(sp, joined)
	return joined
}

func (s *splitPass) judgePart(ctx context.Context, sp *splitPackage, p *part) *result.Package {
	if p.err != nil {
		return unrunPart(ctx, p)
	}
	if s.judges.isPlain(sp.path(), p.record) {
		return plainPackage(sp.path(), p.record)
	}
	p.judged = s.judges.judge(ctx, p.rerunner, p.record)
	if len(sp.parts) > 1 && len(p.record.Cases) == 0 {
		spareSetUp(p.judged)
	}
	return p.judged
}

// unrunPart is the result of a part that did not run to its end.
func unrunPart(ctx context.Context, p *part) *result.Package {
	evidence := "the run was interrupted"
	if ctx.Err() == nil {
		evidence = fmt.Sprintf("its process could not be started: %.300v", p.err)
	}
	suite := p.rerunner.suite()
	names := suite.Selected()
	if len(names) == 0 {
		names = []string{result.TestMain}
	}
	return &result.Package{Path: p.rerunner.path, Notable: unrun(suite.Unnarrowed(), names, evidence)}
}

// spareSetUp lists no flake of a set-up that ran beside itself. Two that want the
// same port or database explain it better.
func spareSetUp(pkg *result.Package) {
	for i := range pkg.Notable {
		t := &pkg.Notable[i]
		if t.Test == result.TestMain && t.Verdict == result.Flaky {
			t.ListAs = ""
			t.Evidence += "; not listed: it failed beside the package's other parts, " +
				"so leave the package out of --split if they share a port or a file"
		}
	}
}

// addCoverage adds the parts' coverage to the run's, and their sum to the package's line.
func (s *splitPass) addCoverage(sp *splitPackage, joined *result.Package) {
	var sum *coverage.Profile
	var said string
	for _, p := range sp.parts {
		if p.profile == nil || p.err != nil {
			continue
		}
		if sum != nil {
			sum.Add(p.profile)
			continue
		}
		sum = p.profile
		said = p.record.After.Output
	}
	if sum == nil {
		return
	}
	if line := sum.Restate(said, joined.Path); line != "" {
		joined.Detail += "\t" + line
	}
	s.first.coverage.addPart(sum)
}
