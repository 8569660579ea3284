package report

import (
	"io"
	"time"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner/result"
)

type Console struct {
	_ int
}

func (*Console) Event(e *result.Event)
func (*Console) Progress(p result.Progress)
func (*Console) Settled(pkg *result.Package, rulings map[result.TestID]quarantine.Ruling)
func (*Console) Stderr() io.Writer
func (*Console) Close(d *quarantine.Decision) error

type ConsoleOptions struct {
	Verbose bool
	JSON    bool
	Bench   bool
	Repeats bool
	Format  string
	Color   bool
	Width   int
	Actions bool
}

func NewConsole(stdout io.Writer, stderr io.Writer, options ConsoleOptions) (*Console, error)
func ReadJSON(r io.Reader) (*quarantine.Decision, error)
func WriteHTML(w io.Writer, d *quarantine.Decision) error
func WriteJSON(w io.Writer, d *quarantine.Decision) error
func WriteJUnit(w io.Writer, d *quarantine.Decision) error
func WriteMarkdown(w io.Writer, d *quarantine.Decision) error
func WriteStatusHTML(w io.Writer, standings []quarantine.Standing, now time.Time) error
