package blame

import (
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/result"
)

func isRaceMessage(m trial.Message) bool {
	return strings.HasSuffix(m.File, "testing.go") && strings.HasPrefix(m.Lines[0], "race detected during execution of test") ||
		strings.HasSuffix(m.File, "benchmark.go") && strings.HasPrefix(m.Lines[0], "race detected during execution of benchmark")
}

// readRaces finds whose races the detector reported. The testing package fails
// whichever tests were running at the time, so the stacks have the last word.
func (r *reading) readRaces() {
	var noticed []*trial.Case
	for _, c := range trial.Leaves(r.process.Cases) {
		if slices.ContainsFunc(c.Detail.Messages, isRaceMessage) {
			noticed = append(noticed, c)
		}
	}
	var functions []string
	for _, f := range readFrames(r.record.Races) {
		functions = append(functions, f.function)
	}
	named := r.named(functions)
	isNamed := func(c *trial.Case) bool { return slices.Contains(named, trial.Top(c.Name)) }
	switch {
	case len(noticed) == 0:
		r.readUnnoticedRace(named)
	case len(named) > 0 && !slices.ContainsFunc(noticed, isNamed):
		detail := r.sofar(named[0])
		detail.Late = true
		r.fail(named[0], r.raced(detail))
	}
	for _, c := range noticed {
		if len(named) == 0 || isNamed(c) {
			r.raced(c.Detail)
		} else {
			r.acquit(c)
		}
	}
}

// readUnnoticedRace covers races that failed no test: before or after m.Run,
// or under GORACE=halt_on_error=1.
func (r *reading) readUnnoticedRace(named []string) {
	rec := r.record
	if rec.ExitedZero || !stackHeader.MatchString(rec.Races) {
		return
	}
	if halted := !rec.Finished && rec.LastLine == "=================="; halted && len(named)+len(rec.Running) > 0 {
		if len(named) == 0 {
			named = []string{trial.Top(rec.Running[0].Name)}
		}
		name := r.narrow(named[0])[0]
		detail := r.raced(r.sofar(name))
		detail.Fatal, r.halted = true, true
		r.fail(name, detail)
	} else if strings.Contains(rec.Outside.Output, "WARNING: DATA RACE") {
		r.process.Outside = r.raced(rec.Outside)
	}
}

// acquit leaves a bystander without a result, unless it also failed by itself.
func (r *reading) acquit(bystander *trial.Case) {
	if len(r.failures(bystander.Detail)) > 0 {
		return
	}
	bystander.Outcome = result.OutcomeNone
	for name := trial.Parent(bystander.Name); name != ""; name = trial.Parent(name) {
		parent := r.find(name)
		if parent == nil {
			continue
		}
		for _, c := range r.index {
			if c != parent && c.Outcome == result.OutcomeFail && trial.Within(c.Name, name) {
				return
			}
		}
		parent.Outcome = result.OutcomeNone
	}
}

func (r *reading) raced(d *trial.Detail) *trial.Detail {
	if !strings.Contains(d.Output, "WARNING: DATA RACE") {
		d.Output += r.record.Races
	}
	report := d.Output[max(0, strings.Index(d.Output, "WARNING: DATA RACE")):]
	var functions []string
	for _, access := range stackHeader.FindAllStringIndex(report, 2) {
		stack, _, _ := strings.Cut(report[access[1]:], "\n\n")
		if f, at := r.ownFrame(readFrames(stack)); at.File != "" {
			functions, d.At = append(functions, f), at
		}
	}
	slices.Sort(functions)
	d.Race, d.Headline = true, "data race"
	if len(functions) > 0 {
		d.Headline += " in " + strings.Join(slices.Compact(functions), " and ")
	}
	d.Symptoms = r.symptoms(append(r.failures(d), d.Headline))
	return d
}
