package runner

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

	"github.com/gotestq/gotestq/runner/internal/lab"
	"github.com/gotestq/gotestq/runner/internal/logic/experiment"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/logic/stats"
	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/internal/verify"
	"github.com/gotestq/gotestq/runner/result"
)

// VerifyOptions say which tests Verify runs.
type VerifyOptions struct {
	Suspects []result.Suspect
	// Root is the folder that positions are relative to.
	Root string
	// Runs, if not 0, replaces the number of runs that each test's failure rate
	// calls for. Fewer than that clear no test.
	Runs   int
	Budget time.Duration
	// Skip are tests that run only for as long as they are being verified.
	Skip []result.TestID
	// Progress, if not nil, is told how far things are.
	Progress func(line string)
	// Warn, if not nil, is told at the end what has changed in a package's folder.
	Warn func(text string)
}

// Verify runs each suspect until its failure rate is ruled out at 95%, or until
// it does anything but pass. It returns a Clearance for each, in their order,
// even along with the error of a ctx that ended it.
func Verify(ctx context.Context, args Args, opts VerifyOptions) ([]result.Clearance, error) {
	w := args.workspace(opts.Root, lab.NewSeed())
	defer w.Scratch.Remove()
	w.Line = args.line // -shuffle=on stays as typed: there will be many orders
	timed, stop := context.WithTimeout(ctx, opts.Budget)
	defer stop()

	hearings, benches := seat(w, opts)
	defer tellTraces(opts.Warn, benches)
	// In the first sitting each bench has its share of the time, so that a slow
	// package does not keep the quick ones from being cleared.
	for sitting := range 2 {
		for i, b := range benches {
			deadline, _ := timed.Deadline()
			if sitting == 0 {
				deadline = time.Now().Add(time.Until(deadline) / time.Duration(len(benches)-i))
			}
			if err := b.sit(timed, deadline); err != nil && timed.Err() == nil {
				return nil, err
			}
		}
	}
	clearances := make([]result.Clearance, len(hearings))
	for i, h := range hearings {
		clearances[i] = h.clearance(ctx.Err() != nil)
	}
	return clearances, ctx.Err()
}

// tellTraces asks the first bench of each package, which has seen the most.
func tellTraces(warn teller, benches []*bench) {
	told := map[string]bool{}
	for _, b := range benches {
		if b.lab != nil && !told[b.lab.Package.Dir] {
			told[b.lab.Package.Dir] = true
			warn.tellTraces(b.lab)
		}
	}
}

// bench is the suspects that share a package and flags, and so their processes.
type bench struct {
	opts      *VerifyOptions
	workspace *suite.Workspace
	hearings  []*hearing

	opened   bool
	lab      *lab.Lab
	ledger   verify.Ledger
	crashers []string
}

// hearing is one suspect's part in a verification.
type hearing struct {
	result.Suspect
	bench  *bench
	failed experiment.Setup
	// score is nil until the suspect can be run. obstacle says why it cannot.
	score    *verify.Case
	obstacle string
}

func seat(w *suite.Workspace, opts VerifyOptions) (hearings []*hearing, benches []*bench) {
	byKey := map[string]*bench{}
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
			byKey[key] = &bench{opts: &opts, workspace: &own}
			benches = append(benches, byKey[key])
		}
		h := &hearing{Suspect: suspect, bench: byKey[key], failed: failed}
		hearings, h.bench.hearings = append(hearings, h), append(h.bench.hearings, h)
	}
	return hearings, benches
}

// moveTo makes go work in another folder, and repeat commands say so.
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

// sit runs tests until all are settled, or until the deadline has passed.
func (b *bench) sit(ctx context.Context, deadline time.Time) error {
	if !b.opened {
		b.opened = true
		if err := b.open(ctx); err != nil {
			return err
		}
	}
	for time.Now().Before(deadline) {
		arm, cases := b.ledger.Next()
		if len(cases) == 0 {
			break
		}
		if err := b.hear(ctx, arm, cases); err != nil {
			return err
		}
	}
	return nil
}

// open builds the package and plans the runs. What the user has to correct is
// an obstacle for the tests that it concerns, and no reason to stop.
func (b *bench) open(ctx context.Context) error {
	first := b.hearings[0]
	teller(b.opts.Progress).tell("building %s", first.Package)
	s, shared := openSubject(ctx, b.workspace, first.Package)
	if shared == nil {
		patience := max(time.Minute, b.opts.Budget/4)
		b.lab = lab.New(s, lab.Patience{Alone: patience, Among: patience, Least: 20 * time.Second})
		shared = buildSubject(ctx, b.lab, "", experiment.Setup{Race: first.failed.Race})
	}
	for _, h := range b.hearings {
		err := shared
		if err == nil {
			err = h.plan(ctx)
		}
		if isObstacle(err) {
			h.obstacle = err.Error()
		} else if err != nil {
			return err
		}
	}
	return nil
}

func isObstacle(err error) bool {
	_, usage := errors.AsType[*UsageError](err)
	_, refusal := errors.AsType[*gotool.Refusal](err)
	return usage || refusal
}

func (h *hearing) plan(ctx context.Context) (err error) {
	b := h.bench
	if err := checkTest(b.lab.Suite, h.Test); err != nil {
		return err
	}
	if skipsBelow(b.lab.Line, h.Test) {
		return &UsageError{Message: "-skip could hide subtests that its entry covers; verify it without that pattern"}
	}
	past := verify.Past{Test: h.Test, Failed: h.failed, Diagnoses: h.Diagnoses}
	if slices.ContainsFunc(h.Diagnoses, func(d *result.Diagnosis) bool { return d.Cause == result.CauseTiming && len(d.Culprits) > 0 }) {
		if past.Sites, err = b.lab.Sites(ctx, h.Test, past.Alone()); err != nil {
			return err
		}
	}
	h.score = verify.NewCase(h.Test, verify.Plan(past, cmp.Or(b.opts.Runs, verify.RunsFor(h.rate()))))
	b.ledger = append(b.ledger, h.score)
	return nil
}

// skipsBelow reports whether -skip reaches into a test that it lets start. That
// is so if the same pattern, given to -run, would start the test too.
func skipsBelow(line goargs.Line, test string) bool {
	skip := line.Value("skip")
	return skip != "" && line.With("skip", "").With("run", skip).With("bench", skip).Filter().Selects(test)
}

func (h *hearing) rate() float64 {
	return verify.Rate(stats.Count{Runs: h.Runs, Failures: h.Failures})
}

// hear runs one process of an arm.
func (b *bench) hear(ctx context.Context, arm verify.Arm, cases []*verify.Case) error {
	var tests []string
	for _, c := range cases {
		tests = append(tests, c.Test)
	}
	setup := arm.Setup
	if arm.Reshuffle {
		setup.Shuffle = lab.NewSeed()
	}
	if setup.Everyone {
		setup.Omit = apartFrom(slices.Concat(namesIn(b.lab.Package.ImportPath, b.opts.Skip), b.crashers), tests)
	}
	b.tell(setup)
	observations, err := b.lab.RunAll(ctx, tests, setup)
	if err != nil && !isObstacle(err) {
		return err
	}
	known := len(b.crashers)
	for i, o := range observations {
		if err != nil {
			o = experiment.Observation{Outcome: result.OutcomeNone, Headline: err.Error()}
		}
		if o.Crasher == "" || !setup.Everyone || slices.Contains(b.crashers[:known], o.Crasher) {
			cases[i].Record(arm, setup, o)
		} else if !slices.Contains(b.crashers, o.Crasher) {
			b.crashers = append(b.crashers, o.Crasher) // the next process goes without it
		}
	}
	return nil
}

func (b *bench) tell(setup experiment.Setup) {
	var clean, planned int
	for _, c := range b.ledger {
		if c.Setback == nil {
			done, all := c.Runs()
			clean, planned = clean+done, planned+all
		}
	}
	teller(b.opts.Progress).tell("%s: %d of %d clean runs; now %s", b.lab.Package.ImportPath, clean, planned, setup)
}

func (h *hearing) clearance(interrupted bool) result.Clearance {
	c := result.Clearance{TestID: h.TestID, Rate: h.rate(), RuledOut: 1, Reason: h.obstacle}
	unfinished := "the time ran out; raise --budget"
	if interrupted {
		unfinished = "it was interrupted"
	}
	if h.score == nil {
		c.Reason = cmp.Or(c.Reason, unfinished)
		return c
	}
	clean, planned := h.score.Runs()
	c.Runs, c.RuledOut = clean, stats.RuledOut(min(h.score.Clean[0], h.score.Arms[0].Runs))
	switch o := h.score.Setback; {
	case o != nil && o.Outcome == result.OutcomeFail:
		c.RuledOut, c.Message, c.Repro = 1, o.Headline, h.repro(o)
		c.Reason = fmt.Sprintf("run %d failed: %s", clean+1, h.score.Under)
	case o != nil && o.Outcome == result.OutcomeSkip:
		c.RuledOut, c.Reason, c.Message = 1, fmt.Sprintf("run %d skipped, which is no pass: %s", clean+1, h.score.Under), o.Headline
	case o != nil:
		c.RuledOut, c.Reason, c.Message = 1, fmt.Sprintf("run %d had no result: %s", clean+1, h.score.Under), o.Headline
	case h.score.Open():
		c.Reason = fmt.Sprintf("%d of %d runs passed, and then %s", clean, planned, unfinished)
	case h.score.Arms[0].Runs < verify.RunsFor(c.Rate):
		c.Reason = fmt.Sprintf("every run passed, but it takes --runs=%d or more", verify.RunsFor(c.Rate))
	default:
		c.Cleared = true
		c.Reason = fmt.Sprintf("%d clean runs: %s", clean, strings.Join(h.score.Conditions(), "; "))
		if len(h.bench.crashers) > 0 {
			c.Message = "left out, because they end the process: " + strings.Join(h.bench.crashers, ", ")
		}
	}
	return c
}

func (h *hearing) repro(o *experiment.Observation) string {
	setup := h.score.Under
	if setup.Seeds = o.Seeds; h.bench.lab.TakesSeed() {
		setup.Seed = o.Seed
	}
	clean, _ := h.score.Runs()
	return h.bench.lab.Repro(h.Test, setup, max(20, runsToRepeat(stats.Count{Runs: clean + 1, Failures: 1})), o.Timeout)
}
