package investigate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/logic/stats"
	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/internal/verify"
	"github.com/gotestq/gotestq/runner/result"
)

// VerifyOptions are runner's, which documents them.
type VerifyOptions struct {
	Suspects       []result.Suspect
	Root           string
	Runs           int
	Budget         time.Duration
	Skip           []result.TestID
	Progress, Warn func(string)
}

// Verify returns a Clearance for each suspect.
func Verify(ctx context.Context, w *suite.Workspace, opts VerifyOptions) ([]result.Clearance, error) {
	timed, stop := context.WithTimeout(ctx, opts.Budget)
	defer stop()

	candidates, groups := group(w, opts)
	defer warnOfChanges(opts.Warn, groups)
	// In the first round each group has its share of the time, so that a slow
	// package does not keep the quick ones from being cleared.
	for round := range 2 {
		for i, g := range groups {
			deadline, _ := timed.Deadline()
			if round == 0 {
				deadline = time.Now().Add(time.Until(deadline) / time.Duration(len(groups)-i))
			}
			if err := g.runUntil(timed, deadline); err != nil && timed.Err() == nil {
				return nil, err
			}
		}
	}
	clearances := make([]result.Clearance, len(candidates))
	for i, cand := range candidates {
		clearances[i] = cand.clearance(ctx.Err() != nil)
	}
	return clearances, ctx.Err()
}

// warnOfChanges asks the first group of each package, which has seen the most.
func warnOfChanges(warn func(string), groups []*packageGroup) {
	told := map[string]bool{}
	for _, g := range groups {
		if g.executor != nil && !told[g.executor.suite.Package.Dir] {
			told[g.executor.suite.Package.Dir] = true
			g.executor.warnOfChanges(warn)
		}
	}
}

// packageGroup is the suspects that share a package and flags, and so their processes.
type packageGroup struct {
	opts       *VerifyOptions
	workspace  *suite.Workspace
	candidates []*candidate

	opened   bool
	executor *executor
	scores   verify.Scores
	crashers []string
}

// candidate is one suspect's part in a verification.
type candidate struct {
	suspect result.Suspect
	group   *packageGroup
	failed  experiment.Setup
	// rate is the failure rate to rule out.
	rate float64
	// score is nil until the suspect can be run. obstacle says why it cannot.
	score    *verify.Case
	obstacle string
}

func group(w *suite.Workspace, opts VerifyOptions) (candidates []*candidate, groups []*packageGroup) {
	byKey := map[string]*packageGroup{}
	for _, suspect := range opts.Suspects {
		flags := suspect.Conditions.Flags
		for _, d := range suspect.Diagnoses {
			if len(flags) == 0 {
				flags = d.Conditions.Flags
			}
		}
		line, failed := takeFailure(withRecorded(w.Line, flags), suspect.Conditions)
		key := fmt.Sprint(suspect.Package, slices.Sorted(slices.Values(line.Conditions())))
		if byKey[key] == nil {
			own := *w
			own.Line = line
			if suspect.Dir != "" && suspect.Dir != w.Go.Dir {
				moveTo(&own, suspect.Dir)
			}
			byKey[key] = &packageGroup{opts: &opts, workspace: &own}
			groups = append(groups, byKey[key])
		}
		cand := &candidate{suspect: suspect, group: byKey[key], failed: failed, rate: verify.Rate(stats.Count{Runs: suspect.Runs, Failures: suspect.Failures})}
		candidates, cand.group.candidates = append(candidates, cand), append(cand.group.candidates, cand)
	}
	return candidates, groups
}

// moveTo makes go work in another directory, and repeat commands say so.
func moveTo(w *suite.Workspace, dir string) {
	if file := w.Line.Value("overlay"); file != "" {
		w.Line = w.Line.With("overlay", w.Abs(file))
	}
	tool := *w.Go
	w.Go, tool.Dir, w.Line.Dir = &tool, dir, dir
	if cwd, err := os.Getwd(); err == nil {
		if rel, err := filepath.Rel(cwd, dir); err == nil {
			w.Line.Dir = rel
		}
	}
}

// runUntil runs tests until all are settled, or until the deadline has passed.
func (g *packageGroup) runUntil(ctx context.Context, deadline time.Time) error {
	if !g.opened {
		g.opened = true
		if err := g.open(ctx); err != nil {
			return err
		}
	}
	for time.Now().Before(deadline) {
		arm, cases := g.scores.Next()
		if len(cases) == 0 {
			break
		}
		if err := g.runArm(ctx, arm, cases); err != nil {
			return err
		}
	}
	return nil
}

// open builds the package and plans the runs. What the user has to correct is
// an obstacle for the tests that it concerns, and no reason to stop.
func (g *packageGroup) open(ctx context.Context) error {
	first := g.candidates[0]
	g.opts.Progress("building " + first.suspect.Package)
	s, shared := openSubject(ctx, g.workspace, first.suspect.Package)
	if shared == nil {
		limit := max(time.Minute, g.opts.Budget/4)
		g.executor = newExecutor(s, HangTimeouts{Alone: limit, Among: limit, Least: 20 * time.Second})
		shared = buildSubject(ctx, g.executor, "", experiment.Setup{Race: first.failed.Race})
	}
	for _, cand := range g.candidates {
		err := shared
		if err == nil {
			err = cand.plan(ctx)
		}
		if isObstacle(err) {
			cand.obstacle = err.Error()
		} else if err != nil {
			return err
		}
	}
	return nil
}

func isObstacle(err error) bool {
	return errors.As(err, new(*suite.UsageError)) || errors.As(err, new(*gotool.Refusal))
}

func (cand *candidate) plan(ctx context.Context) (err error) {
	g := cand.group
	if err := checkTest(g.executor.suite, cand.suspect.Test); err != nil {
		return err
	}
	if skipsBelow(g.executor.suite.Line, cand.suspect.Test) {
		return suite.Usagef("-skip could hide subtests that its entry covers; verify it without that pattern")
	}
	past := verify.Past{Test: cand.suspect.Test, Failed: cand.failed, Diagnoses: cand.suspect.Diagnoses, InOwnDirs: cand.suspect.Failures > 0}
	if slices.ContainsFunc(cand.suspect.Diagnoses, func(d *result.Diagnosis) bool { return d.Cause == result.CauseTiming && len(d.Culprits) > 0 }) {
		if past.Sites, err = g.executor.sites(ctx, cand.suspect.Test, past.Alone()); err != nil {
			return err
		}
	}
	cand.score = verify.NewCase(cand.suspect.Test, verify.Plan(past, cmp.Or(g.opts.Runs, verify.RunsFor(cand.rate))))
	g.scores = append(g.scores, cand.score)
	return nil
}

// skipsBelow reports whether -skip reaches into a test that it lets start. That
// is so if the same pattern, given to -run, would start the test too.
func skipsBelow(line goargs.Line, test string) bool {
	skip := line.Value("skip")
	return skip != "" && line.With("skip", "").With("run", skip).With("bench", skip).Filter().Selects(test)
}

// runArm runs one process of an arm.
func (g *packageGroup) runArm(ctx context.Context, arm verify.Arm, cases []*verify.Case) error {
	var tests []string
	for _, c := range cases {
		tests = append(tests, c.Test)
	}
	setup := arm.Setup
	if arm.Reshuffle {
		setup.Shuffle = NewSeed()
	}
	if setup.Everyone {
		setup.Omit = toOmit(g.executor.suite.Package.ImportPath, g.opts.Skip, g.crashers, tests...)
	}
	g.report(setup)
	observations, err := g.executor.runAll(ctx, tests, setup)
	if err != nil && !isObstacle(err) {
		return err
	}
	known := len(g.crashers)
	for i, o := range observations {
		if err != nil {
			o = experiment.Observation{Outcome: result.OutcomeNone, Headline: err.Error()}
		}
		if o.Crasher == "" || !setup.Everyone || slices.Contains(g.crashers[:known], o.Crasher) {
			cases[i].Record(arm, setup, o)
		} else if !slices.Contains(g.crashers, o.Crasher) {
			g.crashers = append(g.crashers, o.Crasher) // the next process goes without it
		}
	}
	return nil
}

func (g *packageGroup) report(setup experiment.Setup) {
	var clean, planned int
	for _, c := range g.scores {
		if c.NonPass == nil {
			done, all := c.Runs()
			clean, planned = clean+done, planned+all
		}
	}
	g.opts.Progress(fmt.Sprintf("%s: %d of %d clean runs; now %s", g.executor.suite.Package.ImportPath, clean, planned, setup))
}

func (cand *candidate) clearance(interrupted bool) result.Clearance {
	c := result.Clearance{TestID: cand.suspect.TestID, Rate: cand.rate, RuledOut: 1, Reason: cand.obstacle}
	unfinished := "the time ran out; raise --budget"
	if interrupted {
		unfinished = "it was interrupted"
	}
	if cand.score == nil {
		c.Reason = cmp.Or(c.Reason, unfinished)
		return c
	}
	clean, planned := cand.score.Runs()
	c.Runs, c.RuledOut = clean, stats.RuledOut(min(cand.score.Clean[0], cand.score.Arms[0].Runs))
	switch o := cand.score.NonPass; {
	case o != nil:
		ending := map[result.Outcome]string{result.OutcomeFail: "failed", result.OutcomeSkip: "skipped, which is no pass", result.OutcomeNone: "had no result"}
		c.RuledOut, c.Reason, c.Message = 1, fmt.Sprintf("run %d %s: %s", clean+1, ending[o.Outcome], cand.score.Under), o.Headline
		if e := cand.group.executor; o.Outcome == result.OutcomeFail {
			c.Repro = e.repro(c.Test, e.withSeeds(cand.score.Under, *o), max(20, runsToRepeat(stats.Count{Runs: clean + 1, Failures: 1})), *o)
		}
	case cand.score.Open():
		c.Reason = fmt.Sprintf("%d of %d runs passed, and then %s", clean, planned, unfinished)
	case cand.score.Arms[0].Runs < verify.RunsFor(c.Rate):
		c.Reason = fmt.Sprintf("every run passed, but it takes --runs=%d or more", verify.RunsFor(c.Rate))
	default:
		c.Cleared = true
		c.Reason = fmt.Sprintf("%d clean runs: %s", clean, strings.Join(cand.score.Conditions(), "; "))
		if len(cand.group.crashers) > 0 {
			c.Message = "left out, because they end the process: " + strings.Join(cand.group.crashers, ", ")
		}
	}
	return c
}
