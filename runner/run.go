package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/logs"
	"github.com/gotestq/gotestq/runner/internal/machine/gotool"
	"github.com/gotestq/gotestq/runner/internal/machine/proc"
	"github.com/gotestq/gotestq/runner/internal/machine/worktree"
	"github.com/gotestq/gotestq/runner/internal/plan"
	"github.com/gotestq/gotestq/runner/internal/suite"
	"github.com/gotestq/gotestq/runner/result"
)

// session is the state of one run.
type session struct {
	opts Options
	*suite.Workspace
	// typed is the user's line, before gotestq added to it.
	typed goargs.Line
	// listing resolves the packages once, and only if something needs them.
	listing  func() (listing, error)
	skips    map[string][]string
	branch   worktree.Branch
	logs     logs.Store
	coverage runCoverage
	// spent is the time that reruns have had.
	spent time.Duration

	mu       sync.Mutex // guards what follows, and the calls to listeners
	run      *result.Run
	seen     map[string]bool
	progress result.Progress
	unlisted int  // failed top-level tests without an entry
	blocked  bool // some verdict will block
}

// Run runs go test, reruns what fails, and returns the verdicts. If ctx ends,
// so does every process that it started, and the run is returned as incomplete.
// An error with a run means that the run is not all that was asked for.
func Run(ctx context.Context, args Args, opts Options) (*result.Run, error) {
	opts.fillIn()
	s := &session{opts: opts, Workspace: args.workspace(opts.Root, opts.Seed), seen: map[string]bool{}}
	defer s.Scratch.Remove()
	s.Retries, s.typed = opts.Retries, s.Line
	s.listing = sync.OnceValues(func() (listing, error) { return s.list(ctx) })
	s.run = &result.Run{Seed: opts.Seed, Complete: true, Started: time.Now(), Platform: args.Platform(), Flags: s.Line.Conditions()}

	groups, err := s.prepare(ctx)
	for err == nil && len(groups) > 0 {
		groups, err = s.round(ctx, groups)
	}
	if _, usage := errors.AsType[*UsageError](err); usage {
		return nil, err
	}
	if refusal, ok := errors.AsType[*gotool.Refusal](err); ok {
		fmt.Fprintln(opts.Stderr, refusal)
		s.run.GoStatus, s.run.Complete, err = refusal.Status, false, nil
	}
	if ctx.Err() != nil {
		s.run.Complete, err = false, nil
	}
	err = errors.Join(err, s.finishCoverage())
	s.run.Complete = s.run.Complete && err == nil
	slices.SortFunc(s.run.Packages, func(a, b *result.Package) int { return cmp.Compare(a.Path, b.Path) })
	s.run.Elapsed = time.Since(s.run.Started).Seconds()
	return s.run, err
}

// round runs a first pass and judges its failures. It returns the packages that
// -failfast kept from starting, if they should have their turn after all.
func (s *session) round(ctx context.Context, groups []plan.Group) ([]plan.Group, error) {
	gate := s.newGate(ctx)
	defer gate.close()
	var jobs sync.WaitGroup
	before := len(s.seen)
	failed, err := s.firstPass(ctx, groups, gate, &jobs)
	gate.firstPassDone()
	jobs.Wait()
	if !failed && ctx.Err() == nil || len(s.seen) == 0 && ctx.Err() == nil {
		return nil, err
	}
	all, listErr := s.listing()
	missing := slices.DeleteFunc(slices.Clone(all.paths), func(path string) bool { return s.seen[path] })
	goOn := s.Line.On("failfast") && !s.blocked && s.run.Complete && len(s.seen) > before
	if len(missing) > 0 && goOn && err == nil && ctx.Err() == nil {
		return s.groups(all, missing), nil
	}
	for _, path := range missing {
		s.settle(s.neverStarted(ctx, all.byPath[path]))
	}
	if s.Line.On("failfast") { // only the listing can tell that nothing was left out
		err = cmp.Or(err, listErr)
	}
	return nil, err
}

// settle makes a package's results final.
func (s *session) settle(pkg *result.Package) {
	s.addLeftOut(pkg)
	s.maskNames(pkg)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Packages = append(s.run.Packages, pkg)
	s.progress.Packages++
	s.opts.Settled(pkg)
	s.opts.Progress(s.progress)
}

func (s *session) emit(e *result.Event) {
	if name := s.Secrets.InNames().Mask(e.Test); name != e.Test { // as the results will have it
		masked := *e
		masked.Test, masked.Raw, e = name, nil, &masked
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opts.Event(e)
}

// update changes the shared state and reports the progress.
func (s *session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.opts.Progress(s.progress)
}

// note adds a sentence to the summary, once.
func (s *session) note(format string, args ...any) {
	text := s.Secrets.Mask(fmt.Sprintf(format, args...))
	s.update(func() {
		if !slices.Contains(s.run.Notes, text) {
			s.run.Notes = append(s.run.Notes, text)
		}
	})
}

// PassThrough runs go test as typed, on this process's own input and output, if
// the arguments ask for something that leaves nothing to judge: -c, -list, -n or
// -fuzz. It reports whether it did, and go's exit status.
func PassThrough(ctx context.Context, args Args) (ran bool, status int, err error) {
	if !args.line.RunsNoSuite() {
		return false, 0, nil
	}
	cmd := args.tool.Command(append([]string{"test"}, args.line.Typed...)...)
	cmd.Dir, cmd.Env = "", nil // any -C is among the arguments
	exit, err := proc.Run(ctx, cmd, proc.Options{Stdout: os.Stdout, Stderr: os.Stderr})
	if err != nil {
		return true, 0, err
	}
	return true, goStatus(exit), nil
}

// goStatus is go's exit status, or 1 if a signal ended it.
func goStatus(exit proc.Exit) int {
	if exit.State.Exited() {
		return exit.State.ExitCode()
	}
	return 1
}
