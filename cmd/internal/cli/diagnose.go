package cli

import (
	"context"
	"errors"
	"flag"
	"time"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/report"
	"github.com/gotestq/gotestq/runner"
	"github.com/gotestq/gotestq/runner/result"
)

var diagnoseCommand = &command{
	name:     "diagnose",
	operands: "PACKAGE TEST [flags] [go test's flags]",
	summary:  "find out why a test flakes",
	about: `Diagnose changes one thing at a time until it knows what makes a test fail:
other tests, a second run, copies at once, GOMAXPROCS, a random seed, the time
zone, a data race, a line that is late, or load. It prints its evidence, the
cause, and a command that makes the test fail.

It starts from the test's last failure in the history and from the go test flags
that you give, and it needs neither. A cause is named only after new runs have
confirmed it; otherwise the answer is "unknown". Both exit 0. Ctrl-C prints the
best so far. The result is kept for status, sync and verify.

Examples:
  gotestq diagnose ./cart TestCheckout
  gotestq diagnose -shuffle=482113 -tags=integration ./store TestReserve
  gotestq diagnose --budget=10m --json ./cart 'TestCheckout/by card'`,
	goFlags: true,
	define: func(flags *flag.FlagSet) action {
		budget := flags.Duration("budget", 2*time.Minute, "experiment for at most this `TIME`")
		asJSON := flags.Bool("json", false, "print the result as JSON")
		store := defineStoreFlags(flags)
		return func(ctx context.Context, c *call) error {
			return diagnose(ctx, c, store, *budget, *asJSON || c.goArgs.Flag("json") == "true")
		}
	},
}

func diagnose(ctx context.Context, c *call, store *storeFlags, budget time.Duration, asJSON bool) error {
	pkg, test, err := c.subject("diagnose", true)
	if err == nil {
		err = checkBudget(budget)
	}
	if err != nil {
		return err
	}
	file, history, err := store.open(c.goArgs.Dir())
	if err != nil {
		return err
	}
	policy := quarantine.Policy{Platform: c.goArgs.Platform(), Now: c.now}
	shown := startProgress(c.stderr)
	found, err := runner.Diagnose(ctx, c.goArgs, runner.DiagnoseOptions{
		Package: pkg, Test: test, Root: file.Root(), Budget: budget, Skip: file.Skipped(policy), Progress: shown.set,
		Recorded: func(id result.TestID) result.Conditions { return lastFailure(file, history, policy, id) },
	})
	shown.stop()
	if found == nil {
		return err
	}
	if err := history.Remember(*found); err != nil {
		c.warn("the diagnosis was not kept: %v", err)
	}
	write := report.WriteDiagnosis
	if asJSON {
		write = report.WriteDiagnosisJSON
	}
	return errors.Join(err, write(c.stdout, found, file.OwnerOf(context.WithoutCancel(ctx), found.Where)))
}

// lastFailure falls back on the entry's symptoms, since the failure was most
// likely on a machine whose history is not here.
func lastFailure(file *quarantine.File, history *quarantine.History, policy quarantine.Policy, id result.TestID) result.Conditions {
	conditions, recorded := history.Conditions(id)
	if recorded {
		return conditions
	}
	standings, _ := file.Standings(policy, history)
	for _, s := range standings {
		if s.TestID == id {
			for _, symptom := range s.Symptoms {
				conditions.Symptoms = append(conditions.Symptoms, result.Symptom(symptom))
			}
		}
	}
	return conditions
}
