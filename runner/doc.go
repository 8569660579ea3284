// Package runner runs go test, reruns what fails, and gives each test a verdict.
// It knows of the quarantine only through the questions that it can ask.
package runner
