// Gotestq runs go test, reruns what fails, tells flaky tests from broken ones,
// and keeps the flaky ones in a checked-in quarantine file.
//
// Usage:
//
//	gotestq [run] [flags] [go test's arguments]
//	gotestq COMMAND [arguments]
//
// Run "gotestq help" for the commands.
package main

import (
	"os"

	"github.com/gotestq/gotestq/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
