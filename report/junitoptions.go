package report

import (
	"slices"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner/result"
)

// JUnitOptions change the names in a JUnit file, and what it holds.
type JUnitOptions struct {
	// Project names the root element, in place of "gotestq".
	Project string
	// SuiteName and ClassName, if set, turn an import path into those attributes.
	SuiteName, ClassName func(importPath string) string
	// HideSkipped leaves out the tests that skipped. Those that an entry excuses stay.
	HideSkipped bool
}

func renamed(rename func(string) string, importPath string) string {
	if rename == nil {
		return importPath
	}
	return rename(importPath)
}

func withoutSkips(d *quarantine.Decision) *quarantine.Decision {
	run := *d.Run
	run.Packages = nil
	for _, pkg := range d.Run.Packages {
		kept := *pkg
		kept.Plain = slices.DeleteFunc(slices.Clone(pkg.Plain), func(p result.Plain) bool { return p.Skipped })
		kept.Notable = slices.DeleteFunc(slices.Clone(pkg.Notable), func(t result.Test) bool { return t.Verdict == result.Skip })
		run.Packages = append(run.Packages, &kept)
	}
	return &quarantine.Decision{Run: &run, Rulings: d.Rulings}
}
