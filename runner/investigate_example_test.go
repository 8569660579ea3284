package runner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gotestq/gotestq/runner"
	"github.com/gotestq/gotestq/runner/result"
)

func ExampleStress() {
	ctx := context.Background()
	args, err := runner.ParseArgs(ctx, []string{"-C", "../docs/example"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	measured, err := runner.Stress(ctx, args, runner.StressOptions{Package: "./api", Test: "TestUpload", Runs: 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d of %d runs failed: %s\n", measured.Failures, measured.Runs, measured.Groups[0].Message)
	// Output:
	// 1 of 10 runs failed: api_test.go:11: connection reset
}

func ExampleDiagnose() {
	ctx := context.Background()
	args, err := runner.ParseArgs(ctx, []string{"-C", "testdata/price"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	found, err := runner.Diagnose(ctx, args, runner.DiagnoseOptions{Package: ".", Test: "TestFormat"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found.Cause, found.Culprits)
	// Output:
	// order [TestDollars]
}

func ExampleVerify() {
	ctx := context.Background()
	args, err := runner.ParseArgs(ctx, []string{"-C", "testdata/price"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	clearances, err := runner.Verify(ctx, args, runner.VerifyOptions{Suspects: []result.Suspect{
		{TestID: result.TestID{Package: "example.com/price", Test: "TestDollars"}},
		{TestID: result.TestID{Package: "example.com/price", Test: "TestFormat"}},
	}})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range clearances {
		fmt.Println(c.Test, "cleared:", c.Cleared)
	}
	// Output:
	// TestDollars cleared: true
	// TestFormat cleared: false
}
