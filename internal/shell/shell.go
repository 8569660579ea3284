// Package shell writes commands for a POSIX shell. People paste what gotestq
// prints, and a subtest's name can hold anything, so every word of every
// printed command goes through here and stays text.
package shell

import (
	"regexp"
	"strings"
)

var bareWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote returns a word as the shell has to be given it.
func Quote(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Command joins the words of a command, behind variables given as NAME=value.
func Command(variables []string, words ...string) string {
	var parts []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		parts = append(parts, name+"="+Quote(value))
	}
	for _, word := range words {
		parts = append(parts, Quote(word))
	}
	return strings.Join(parts, " ")
}
