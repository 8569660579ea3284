package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// subject reads the operands PACKAGE and TEST. go test reports a space in a
// subtest's name as an underscore, and people type either.
func (c *call) subject(command string, needsTest bool) (pkg, test string, err error) {
	switch words := c.operands; {
	case len(words) == 1 && !needsTest && !strings.HasPrefix(words[0], "Test"):
		return words[0], "", nil
	case len(words) == 2 && words[0] != "" && words[1] != "":
		return words[0], strings.ReplaceAll(words[1], " ", "_"), nil
	}
	return "", "", usagef("%s takes one package and one test, as in: gotestq %[1]s ./cart TestCheckout", command)
}

func checkBudget(budget time.Duration) error {
	if budget <= 0 {
		return usagef("--budget=%s leaves no time to run anything; give a time such as 90s or 5m", budget)
	}
	return nil
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// percent shows a rate with two significant digits, and never rounds it to all
// or nothing.
func percent(rate float64) string {
	decimals := 0
	if nearest := min(rate, 1-rate); nearest > 0 && (rate < 0.1 || rate > 0.99) {
		decimals = max(1, -int(math.Floor(math.Log10(100*nearest)))+1)
	}
	text := strconv.FormatFloat(100*rate, 'f', decimals, 64)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text + "%"
}

// printIndented prints a test's text so that none of it can pass for ours, or
// for a command to the terminal or to a CI runner.
func printIndented(w io.Writer, indent, text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimRight(printable(strings.ReplaceAll(line, "\t", "    ")), " ")
		if body := strings.TrimLeft(line, " "); strings.HasPrefix(body, "::") {
			line = strings.Replace(line, "::", ": :", 1)
		}
		fmt.Fprintln(w, strings.TrimRight(indent+line, " "))
	}
}
