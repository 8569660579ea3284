package blame

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/runner/internal/logic/trial"
	"github.com/gotestq/gotestq/runner/result"
)

// describeDeath names a failure that ended the process.
func (r *reading) describeDeath(d *trial.Detail, c *crash) {
	rec := r.record
	d.Fatal, d.Ended = true, rec.Started.Add(rec.Elapsed)
	d.Seeds = slices.Concat(rec.ParentSeeds, d.Seeds)
	earlier := r.failures(d)
	var text string
	switch {
	case c != nil:
		text = r.crashText(d, c)
	case rec.ExitedZero:
		text = "the process exited with status zero in mid-run"
	case killed(rec):
		text = rec.LastLine
	case len(earlier) == 0 && lastLine(d.Output) != "":
		text = "the process exited after: " + lastWords(d)
	default:
		text = "the process exited in mid-run"
	}
	d.Hung = c != nil && c.timeout || strings.Contains(d.Output, "*** Test killed")
	d.Headline, d.Symptoms = headline(text), r.symptoms(append(earlier, text))
}

func (r *reading) crashText(d *trial.Detail, c *crash) string {
	if !strings.Contains(d.Output, c.headline) {
		d.Output += c.text
	}
	function, at := r.ownFrame(c.places)
	if at.File != "" {
		d.At = at
	}
	// One nil dereference reads like any other.
	if strings.HasPrefix(c.headline, "panic: runtime error") && function != "" {
		return c.headline + " in " + function
	}
	return c.headline
}

// ownFrame returns the innermost frame in the package's own files.
func (r *reading) ownFrame(frames []frame) (string, result.Position) {
	for _, f := range frames {
		if at := r.Source.At(f.file, f.line); at.File != "" && r.Source.Holds(f.file) {
			return strings.TrimPrefix(f.function, "."), at
		}
	}
	return "", result.Position{}
}

var (
	complaint = regexp.MustCompile(`(?i)error|fail|leak|cannot|can't|could not|unable|unexpected|refus|not |\*\*\* Test`)
	leakedAt  = regexp.MustCompile(`with (\S+) on top of the stack`)
	refusal   = regexp.MustCompile(`(?m)^(?:flag provided but not defined: |invalid value ".*" for flag -|flag needs an argument: |testing: invalid regexp for ).*`)
)

// outside names a failure that belongs to no test.
func (r *reading) outside(c *crash) *trial.Detail {
	rec := r.record
	d := *rec.Outside
	d.Ended = rec.Started.Add(rec.Elapsed)
	if c != nil || len(rec.Running) > 0 || killed(rec) || rec.ExitedZero && !rec.Complained {
		for _, t := range rec.Running[:min(len(rec.Running), 4)] {
			d.Output, d.Seeds = d.Output+t.Detail.Output, slices.Concat(d.Seeds, t.Detail.Seeds)
		}
		d.Messages = nil
		r.describeDeath(&d, c)
		return &d
	}
	lines := ownLines(d.Output)
	if rec.Finished {
		lines = ownLines(rec.After.Output)
	}
	text := "the test binary failed outside its tests, without a message"
	if i := slices.IndexFunc(lines, complaint.MatchString); i >= 0 {
		text = lines[i]
	} else if len(lines) > 0 {
		text = lines[len(lines)-1]
	}
	texts := []string{text}
	if leaks := leakedAt.FindAllStringSubmatch(d.Output, -1); leaks != nil { // a known leak must not hide another
		texts = nil
		for _, leak := range leaks {
			texts = append(texts, text+" "+leak[1])
		}
	}
	if refused := refusal.FindString(d.Output); refused != "" && len(r.process.Cases) == 0 {
		texts, d.Refused, d.Output = []string{refused}, true, refused+"\n" // without the page of usage
	}
	d.Hung = strings.Contains(d.Output, "*** Test I/O incomplete")
	d.Headline, d.Symptoms = headline(texts[0]), r.symptoms(texts)
	return &d
}
