// Package quarantine keeps the checked-in list of flaky tests: it loads the
// file, decides what a run's results mean in its light, and applies the change.
package quarantine
