package report_test

import (
	"log"
	"os"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/report"
	"github.com/gotestq/gotestq/runner/result"
)

func Example() {
	id := result.TestID{Package: "example.com/shop/store", Test: "TestReserve"}
	decision := &quarantine.Decision{
		Run: &result.Run{Complete: true, Elapsed: 1.5, Packages: []*result.Package{{
			Path:  id.Package,
			Plain: []result.Plain{{Name: "TestRestock"}},
			Notable: []result.Test{{
				TestID:   id,
				Verdict:  result.Broken,
				Message:  "reserve_test.go:44: stock is 3, want 2",
				Evidence: "failed in the first pass, and 3 of 3 times alone",
			}},
		}}},
		Rulings:  map[result.TestID]quarantine.Ruling{id: {Blocking: true, Owner: "@acme/storage"}},
		ExitCode: 1,
	}

	console, err := report.NewConsole(os.Stdout, os.Stderr, report.ConsoleOptions{})
	if err != nil {
		log.Fatal(err)
	}
	if err := console.Close(decision); err != nil {
		log.Fatal(err)
	}
	// Output:
	// BROKEN  store.TestReserve  @acme/storage
	//         reserve_test.go:44: stock is 3, want 2
	//         failed in the first pass, and 3 of 3 times alone
	//
	// FAIL: 1 broken, 1 passed in 1.5s
}
