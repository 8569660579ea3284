package cli

import (
	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner/result"
)

// listener follows a run beside the console.
type listener interface {
	Event(*result.Event)
	Settled(*result.Package, map[result.TestID]quarantine.Ruling)
}

// Event tells the console and every other listener.
func (o *outputs) Event(e *result.Event) {
	o.Console.Event(e)
	for _, l := range o.asked.listeners {
		l.Event(e)
	}
}

// Settled tells the console and every other listener.
func (o *outputs) Settled(pkg *result.Package, rulings map[result.TestID]quarantine.Ruling) {
	o.Console.Settled(pkg, rulings)
	for _, l := range o.asked.listeners {
		l.Settled(pkg, rulings)
	}
}
