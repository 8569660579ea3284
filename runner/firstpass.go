package runner

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/gotestq/gotestq/internal/testname"
	"github.com/gotestq/gotestq/runner/internal/logic/blame"
	"github.com/gotestq/gotestq/runner/internal/logic/goargs"
	"github.com/gotestq/gotestq/runner/internal/logic/stream"
	"github.com/gotestq/gotestq/runner/internal/machine/proc"
	"github.com/gotestq/gotestq/runner/internal/plan"
	"github.com/gotestq/gotestq/runner/result"
)

// maxBuildText keeps the first errors of a build, which are the ones to fix.
const maxBuildText = 32 << 10

// pass reads the output of one go test command.
type pass struct {
	*session
	ctx    context.Context
	gate   *gate
	jobs   *sync.WaitGroup
	line   goargs.Line
	open   map[string]*job
	builds map[string]string
	// ended and failed count packages, as go sees them.
	ended, failed int
}

// firstPass reports whether any go command failed.
func (s *session) firstPass(ctx context.Context, groups []plan.Group, gate *gate, jobs *sync.WaitGroup) (failed bool, err error) {
	for _, group := range groups {
		p := &pass{session: s, ctx: ctx, gate: gate, jobs: jobs, open: map[string]*job{}, builds: map[string]string{}}
		if p.line, err = s.lineFor(group); err != nil {
			return failed, err
		}
		status, err := p.runGo()
		failed = failed || status != 0
		if err != nil || !s.run.Complete || failed && s.Line.On("failfast") {
			return failed, err
		}
	}
	return failed, nil
}

func (s *session) lineFor(group plan.Group) (goargs.Line, error) {
	line := s.Line.Skipping(group.Skip)
	if len(group.Packages) > 0 && len(line.Packages) > 0 && !line.NamesFiles() {
		line.Packages = group.Packages
	}
	if s.opts.Isolate {
		launcher, err := s.isolator()
		if err != nil {
			return line, err
		}
		line = line.With("exec", launcher)
	}
	return s.divertCoverage(line)
}

func (p *pass) runGo() (status int, err error) {
	cmd := p.Go.Command(p.line.JSONArgs()...)
	cmd.Env = append(cmd.Env, p.TestEnv(1)...)
	if p.opts.Isolate {
		cmd.Env = append(cmd.Env, p.ToolEnv()...)
	}
	decoder := &stream.Decoder{Event: p.event, Other: func(text []byte) { _, _ = p.opts.Stderr.Write(text) }}
	exit, err := proc.Run(p.ctx, cmd, proc.Options{Stdout: decoder, Stderr: p.opts.Stderr})
	decoder.Flush()
	cutOff := len(p.open) > 0
	for _, j := range p.open {
		p.end(j)
	}
	if err != nil {
		return 1, err
	}
	status = goStatus(exit)
	// Not seeing a failure is no pass: go must account for its status, and we
	// for every package.
	if cutOff || p.ended == 0 || !exit.State.Exited() || status != 0 && p.failed == 0 || status > 1 {
		p.update(func() { p.run.GoStatus, p.run.Complete = status, false })
		if status == 0 || !exit.State.Exited() {
			p.note("go test ended (%v) without a result for every package", exit.State)
		}
	}
	return status, nil
}

func (p *pass) event(e *result.Event) {
	if e.Package == "" {
		if text := p.builds[e.ImportPath]; len(text) < maxBuildText && e.ImportPath != "" {
			p.builds[e.ImportPath] = text + e.Output
		}
		p.emit(e)
		return
	}
	if p.ctx.Err() != nil && e.Action == "fail" && e.Test == "" {
		return // we ended it; no test is to blame
	}
	j := p.open[e.Package]
	if j == nil {
		j = p.newJob(e.Package)
		p.open[e.Package] = j
	}
	if j.collector.Add(e); j.collector.Ended() {
		delete(p.open, e.Package)
		p.end(j)
	}
}

func (p *pass) newJob(path string) *job {
	j := &job{session: p.session, gate: p.gate, path: path}
	j.collector = stream.NewCollector(stream.Options{Package: path, Secrets: p.Secrets, NewLog: p.logs.New, Emit: func(e *result.Event) {
		p.emit(e)
		if e.Test != "" && (e.Action == "pass" || e.Action == "fail" || e.Action == "skip") {
			p.count(j, e)
		}
	}})
	p.update(func() { p.seen[path] = true })
	return j
}

func (p *pass) count(j *job, e *result.Event) {
	failed := e.Action == "fail" && testname.IsTop(e.Test) && !slices.Contains(j.failed, e.Test)
	unlisted := failed && !p.opts.Excuses(result.TestID{Package: j.path, Test: e.Test}, nil)
	outage := false
	p.update(func() {
		p.progress.Tests++
		if failed {
			p.progress.Failures++
		}
		if unlisted {
			p.unlisted++
		}
		outage = p.unlisted > p.opts.MaxFailures && p.opts.Retries > 0
	})
	switch {
	case outage:
		p.gate.declareOutage()
	case failed && p.opts.Retries > 0:
		j.warmUp()
	}
	if failed && !outage {
		j.failed = append(j.failed, e.Test)
	}
}

// end settles a package that needs no more, and starts the job of any other.
func (p *pass) end(j *job) {
	record := j.collector.Finish()
	j.collector = nil
	p.gate.packageDone()
	if p.ended++; !record.ExitedZero {
		p.failed++
	}
	switch {
	case strings.HasSuffix(record.Summary, " failed]") && !record.RanBinary && !record.ExitedZero:
		p.update(func() { p.blocked = true })
		p.settle(p.buildFailure(j.path, record, p.builds[record.FailedBuild]))
	case blame.Plain(record) && !p.touched(j.path):
		j.coolDown()
		p.settle(plainPackage(j.path, record))
	default:
		p.jobs.Go(func() { p.settle(j.judge(p.ctx, record)) })
	}
}
