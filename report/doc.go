// Package report has all of gotestq's renderings. It shows a run on a [Console]
// while it goes, and as JSON, JUnit XML, Markdown and HTML once it is decided. It
// also shows the results of status, why, stress, diagnose, bisect and verify.
//
// Every format of a run prints the same [quarantine.Decision], and none makes one
// of its own, so a dashboard cannot be green while the job is red. Names and
// output come from tests and can hold anything, so each format escapes them.
package report
