// Package result holds the words that gotestq's parts share, as plain data:
// what ran, how each attempt ended, and the verdict that the attempts support.
// It says what happened. Whether that blocks is for package quarantine.
package result
