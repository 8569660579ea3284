package cli

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
)

// The exit statuses. A signal N gives 128+N.
const (
	exitBlocked = 1
	exitUsage   = 2
	exitOwn     = 3
)

// exitError ends a command with a status, and with a message if it has one.
// Any other error means that gotestq could not do its own part.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }
func (e exitError) ExitCode() int { return e.status }

// statusError is an exitError, or the runner's word that go or its input was at fault.
type statusError interface {
	error
	ExitCode() int
}

// exit ends a command that has already said all there is to say.
func exit(status int) error {
	if status == 0 {
		return nil
	}
	return exitError{status: status}
}

// usagef reports input that the user has to correct.
func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Sprintf(format, args...)}
}

func finish(stderr io.Writer, err error) int {
	if err == nil {
		return 0
	}
	if message := err.Error(); message != "" {
		fmt.Fprintln(stderr, "gotestq:", message)
	}
	if _, child := errors.AsType[*exec.ExitError](err); child {
		return exitOwn // the status of git and its like is not ours
	}
	if known, ok := errors.AsType[statusError](err); ok {
		return known.ExitCode()
	}
	return exitOwn
}
