// Package runner runs go test, reruns what fails, and gives each test a verdict.
// It also measures a flake ([Stress]), finds its cause ([Diagnose]), and shows
// that it is fixed ([Verify]). Each takes go test's arguments from [ParseArgs].
//
// The runner says what happened. Whether that blocks is for package quarantine,
// which the runner knows only through the questions in [Options].
//
// # Importing it adds an init function
//
// For [Options].Isolate, go test has to start each test binary through a program
// that first makes fresh directories. That program is the importing one itself.
// So an init function looks at os.Args[1]. If that is
// -gotestq.launch-in-fresh-environment, it runs the test binary and exits, and
// main never starts. With any other arguments it does nothing.
package runner
