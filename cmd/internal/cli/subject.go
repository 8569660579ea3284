package cli

import (
	"strings"
	"time"

	"github.com/gotestq/gotestq/internal/testname"
)

// subject reads the operands PACKAGE and TEST. go test reports a space in a
// subtest's name as an underscore, and people type either.
func (c *call) subject(command string, needsTest bool) (pkg, test string, err error) {
	switch words := c.operands; {
	case len(words) == 1 && !needsTest && !strings.HasPrefix(words[0], "Test"):
		return words[0], "", nil
	case len(words) == 2 && words[0] != "" && words[1] != "":
		return words[0], testname.Spell(words[1]), nil
	}
	return "", "", usagef("%s takes one package and one test, as in: gotestq %[1]s ./cart TestCheckout", command)
}

func checkBudget(budget time.Duration) error {
	if budget <= 0 {
		return usagef("--budget=%s leaves no time to run anything; give a time such as 90s or 5m", budget)
	}
	return nil
}
