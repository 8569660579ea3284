package main

import (
	"os"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["untimed"] = untimedStep }

var timesAndSummary = regexp.MustCompile(`\nPASS: .*\n|\d+\.\d+s`)

// untimed FILE saves the last output without its times and closing totals, so
// that it can be compared with go test's.
func untimedStep(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(timesAndSummary.ReplaceAllString(ts.ReadFile("stdout"), "")), 0o644))
}
