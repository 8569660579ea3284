package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gotestq/gotestq/runner"
)

func ExampleRun() {
	ctx := context.Background()
	args, err := runner.ParseArgs(ctx, []string{"-C", "../docs/example", "./cart"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	run, err := runner.Run(ctx, args, runner.Options{Root: args.Dir(), Retries: 3, MaxFailures: 50})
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
