// Package report shows a run: on the console while it goes, and as JSON, JUnit
// XML, Markdown and HTML once it is decided. Every format prints the same
// [quarantine.Decision], and none makes one of its own.
package report
