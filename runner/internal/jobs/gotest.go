package jobs

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/gotestq/gotestq/runner/internal/events"
	"github.com/gotestq/gotestq/runner/internal/proc"
	"github.com/gotestq/gotestq/runner/internal/testbin"
	"github.com/gotestq/gotestq/runner/result"
)

// maxBuildText keeps the first errors of a build, which are the ones to fix.
const maxBuildText = 32 << 10

// goTest reads the output of one go test command.
type goTest struct {
	*firstPass
	ctx context.Context
	// open has the packages that are under way.
	open map[string]*openPackage
	// builds has what the compiler said, by the unit that it built.
	builds map[string]string
	// ended and failed count packages, as go sees them.
	ended, failed int
}

type openPackage struct {
	collector *events.Collector
	rerunner  *rerunner
}

func newGoTest(ctx context.Context, f *firstPass) *goTest {
	return &goTest{firstPass: f, ctx: ctx, open: map[string]*openPackage{}, builds: map[string]string{}}
}

// run returns go's exit status.
func (g *goTest) run(cmd *exec.Cmd) (int, error) {
	stderr := g.rec.listener.Stderr
	decoder := &events.Decoder{Event: g.event, Other: func(text []byte) { _, _ = stderr.Write(text) }}
	exit, err := g.runTimed(cmd, proc.Options{Stdout: decoder, Stderr: stderr})
	decoder.Flush()
	cutOff := len(g.open) > 0
	for _, p := range g.open {
		g.end(p)
	}
	if err != nil {
		return 1, err
	}

	status := exit.Status()
	if !cutOff && g.accountsFor(exit) {
		return status, nil
	}
	g.rec.goFailed(status)
	if status == 0 || !exit.State.Exited() {
		g.rec.note("go test ended (%v) without a result for every package", exit.State)
	}
	return status, nil
}

// accountsFor reports whether the packages' results explain how go ended. Not seeing a
// failure is no pass.
func (g *goTest) accountsFor(exit proc.Exit) bool {
	if g.ended == 0 || !exit.State.Exited() {
		return false
	}
	return exit.Status() == 0 || exit.Status() == 1 && g.failed > 0
}

func (g *goTest) event(e *result.Event) {
	if e.Package == "" {
		if text := g.builds[e.ImportPath]; len(text) < maxBuildText && e.ImportPath != "" {
			g.builds[e.ImportPath] = text + e.Output
		}
		g.rec.emit(e)
		return
	}
	if g.ctx.Err() != nil && e.Action == "fail" && e.Test == "" {
		return // we ended it; no test is to blame
	}
	p := g.open[e.Package]
	if p == nil {
		p = g.start(e.Package)
		g.open[e.Package] = p
	}
	p.collector.Add(e)
	if p.collector.Ended() {
		delete(g.open, e.Package)
		g.end(p)
	}
}

func (g *goTest) start(path string) *openPackage {
	g.rec.start(path)
	r := g.judges.newRerunner(path, nil)
	failed := map[string]bool{}
	emit := func(e *result.Event) {
		g.rec.emit(e)
		if g.failures.see(e, failed, g.judges.budget) {
			g.judges.linkEarly(r)
		}
	}
	collector := events.NewCollector(events.Options{Package: path, Secrets: g.w.Secrets, NewLog: g.logs.New, Emit: emit})
	return &openPackage{collector: collector, rerunner: r}
}

// end settles a package that needs no more, and starts the job of any other.
func (g *goTest) end(p *openPackage) {
	record := p.collector.Finish()
	path := p.rerunner.path
	g.judges.slots.packagesDone(1)
	g.judges.budget.addTestTime(record.Elapsed)
	g.ended++
	if !record.ExitedZero {
		g.failed++
	}
	if !record.ExitedZero && !record.RanBinary && strings.HasSuffix(record.Summary, " failed]") {
		g.rec.block()
		g.rec.settle(buildFailure(g.packages.open(path, g.w), record, g.builds[record.FailedBuild]))
		return
	}
	if g.judges.isPlain(path, record) {
		p.rerunner.dropBinaries()
		g.rec.settle(plainPackage(path, record))
		return
	}
	g.judges.running.Go(func() {
		g.rec.settle(g.judges.judge(g.ctx, p.rerunner, record))
	})
}

// runTimed runs go test, and stops each of its test binaries in which a test is
// overdue. The tests are timed by their events, so go test and its cache see no change.
func (g *goTest) runTimed(cmd *exec.Cmd, opts proc.Options) (proc.Exit, error) {
	out := &testbin.LockedWriter{Writer: opts.Stdout}
	overdue := make(chan string)
	opts.Stdout = out
	opts.QuitTest = overdue
	ended := make(chan struct{})
	stop := g.w.TimeTests(func(step time.Duration) {
		out.Lock()
		paths := g.overduePackages(step)
		out.Unlock()
		for _, path := range paths {
			p, _ := g.packages.find(path)
			select {
			case overdue <- p.Dir:
			case <-ended:
			}
		}
	})
	defer stop()
	defer close(ended)
	return proc.Run(g.ctx, cmd, opts)
}

func (g *goTest) overduePackages(step time.Duration) []string {
	var paths []string
	for path, p := range g.open {
		if p.collector.Tick(step, g.w.TestTimeout) {
			paths = append(paths, path)
		}
	}
	return paths
}
