package runner_test

import (
	"strings"
	"testing"

	"github.com/gotestq/gotestq/runner"
	"github.com/gotestq/gotestq/runner/result"
)

func TestRecordedFlagsReachTheTest(t *testing.T) {
	args, err := runner.ParseArgs(t.Context(), []string{"-C", "testdata/store"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	const needed = "-tags=integration -args -backend=disk"
	measured, err := runner.Stress(t.Context(), args, runner.StressOptions{
		Package: ".", Test: "TestStore", Runs: 2,
		Recorded: func(result.TestID) result.Conditions { return result.Conditions{Flags: strings.Fields(needed)} },
	})
	if err != nil || measured.Failures != 2 || !strings.HasSuffix(measured.Groups[0].Repro, " -args -backend=disk") {
		t.Errorf("got %+v, %v", measured, err)
	}

	for flags, want := range map[string]string{
		needed:                                "a row was lost",
		"-tags=integration -rase":             "-rase is not a flag of go test",
		"-tags=integration -shuffle=yes":      "go test refuses -shuffle=yes",
		"-tags=integration -args -bakend=red": "not defined: -bakend",
	} {
		for _, known := range []*result.KnownFailure{nil, {CleanPasses: 1000}} {
			found, err := runner.Verify(t.Context(), args, runner.VerifyOptions{Suspects: []result.Suspect{{
				TestID: result.TestID{Package: "example.com/store", Test: "TestStore"}, Known: known, Conditions: result.Conditions{Flags: strings.Fields(flags)},
			}}})
			if err != nil || found[0].Cleared || !strings.Contains(found[0].Reason+found[0].Message, want) {
				t.Errorf("%s: got %+v, %v; want it kept for %q", flags, found, err, want)
			}
		}
	}
}
