package goargs

import (
	"regexp"
	"strings"
)

var bareWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Shell writes a command for a POSIX shell, with variables as NAME=value.
func Shell(variables, words []string) string {
	var parts []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		parts = append(parts, name+"="+quote(value))
	}
	for _, word := range words {
		parts = append(parts, quote(word))
	}
	return strings.Join(parts, " ")
}

func quote(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
