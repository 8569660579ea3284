package runner_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/report"
	"github.com/gotestq/gotestq/runner"
	"github.com/gotestq/gotestq/runner/result"
)

// A whole run has three steps: the runner finds out what happens, the quarantine
// file says what of that blocks, and a report shows the decision.
func Example() {
	ctx := context.Background()
	args, err := runner.ParseArgs(ctx, []string{"-C", "../docs/example", "./..."}, nil)
	if err != nil {
		log.Fatal(err)
	}
	file, err := quarantine.Load(args.Dir(), "")
	if err != nil {
		log.Fatal(err)
	}
	policy := quarantine.Policy{Platform: args.Platform(), Now: time.Now()}
	run, err := runner.Run(ctx, args, runner.Options{
		Retries: 3,
		Excuses: func(id result.TestID, symptoms []string) bool { return file.Excuses(policy, id, symptoms) },
	})
	if err != nil {
		log.Fatal(err)
	}
	decision := file.Decide(policy, run) // file.Apply would then list the new flakes

	var junit strings.Builder
	if err := report.WriteJUnit(&junit, decision); err != nil {
		log.Fatal(err)
	}
	fmt.Println("exit status:", decision.ExitCode)
	fmt.Println("excused:", decision.Rulings[result.TestID{Package: "example.com/shop/api", Test: "TestUpload"}].Quarantined)
	fmt.Println("flaky in JUnit:", strings.Contains(junit.String(), "<flakyFailure"))
	// Output:
	// exit status: 0
	// excused: true
	// flaky in JUnit: true
}

func ExampleRun() {
	ctx := context.Background()
	args, err := runner.ParseArgs(ctx, []string{"-C", "../docs/example", "./cart"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	run, err := runner.Run(ctx, args, runner.Options{Retries: 3})
	if err != nil {
		log.Fatal(err)
	}
	for test := range run.Packages[0].Tests() {
		fmt.Println(test.Test, test.Verdict, len(test.Attempts))
	}
	// Output:
	// TestCheckout flaky 3
	// TestCheckout/by_card flaky 3
	// TestTotal pass 1
}
