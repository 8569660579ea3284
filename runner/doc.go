// Package runner runs go test, reruns what fails, and gives each test a verdict.
// It also measures a flake ([Stress]), finds its cause ([Diagnose]), and shows
// that it is fixed ([Verify]). Each takes go test's arguments from [ParseArgs].
//
// The runner says what happened. Whether that blocks is for package quarantine,
// which the runner knows only through the questions in [Options].
//
// # Importing it adds init functions
//
// The importing program doubles as a helper. For [Options].Isolate, go test starts
// each test binary through it, so that it can make fresh directories. And on Linux
// it is started again after it was killed, to end the tests that it had running.
// So init functions look at os.Args[1]. If that is
// -gotestq.launch-in-fresh-environment or -gotestq.end-processes, they do that job
// and exit, and main never starts. With any other arguments they do nothing.
package runner
