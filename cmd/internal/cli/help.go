package cli

import (
	"context"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/gotestq/gotestq/internal/plain"
	"github.com/gotestq/gotestq/internal/spelling"
)

var helpCommand = &command{
	name:     "help",
	operands: "[COMMAND]",
	summary:  "explain a command, with examples",
	about: `Examples:
  gotestq help
  gotestq help run`,
	define: func(*flag.FlagSet) action { return help },
}

const introduction = `gotestq runs go test, reruns what fails, tells flaky tests from broken ones,
and keeps the flaky ones in .quarantine.yaml with an owner and an issue.

Usage:
  gotestq [flags] [go test's arguments]
  gotestq COMMAND [arguments]

Commands:
`

const examples = `
Examples:
  gotestq ./...                  in place of go test ./...
  gotestq -race --no-update ./...
  gotestq status

"gotestq help COMMAND" shows a command's flags.
`

func help(_ context.Context, c *call) error {
	var text strings.Builder
	for _, cmd := range c.commands {
		if len(c.operands) > 0 && cmd.name == c.operands[0] {
			return printHelp(c.stdout, cmd)
		}
		fmt.Fprintf(&text, "  %-11s %s\n", cmd.name, cmd.summary)
	}
	if len(c.operands) > 0 {
		near, _ := spelling.Nearest(c.operands[0], c.commands.names())
		return usagef("there is no command %q; did you mean %q? \"gotestq help\" lists them", c.operands[0], near)
	}
	_, err := io.WriteString(c.stdout, introduction+text.String()+examples)
	return err
}

func printHelp(w io.Writer, cmd *command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage: %s\n\n%s\n", strings.TrimSpace("gotestq "+cmd.name+" "+cmd.operands), strings.TrimSpace(cmd.about))
	heading := "\nFlags:\n"
	cmd.flags().VisitAll(func(f *flag.Flag) {
		_, usage := flag.UnquoteUsage(f)
		if !isSwitch(f) && !strings.Contains(usage, "default") && strings.Trim(f.DefValue, "0s") != "" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&text, "%s  %s\n%s\n", heading, flagForm(f), "        "+strings.Join(plain.Fold(usage, 71), "\n        "))
		heading = ""
	})
	_, err := io.WriteString(w, text.String())
	return err
}

// flags returns the command's flags, for showing them.
func (cmd *command) flags() *flag.FlagSet {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	cmd.define(flags)
	return flags
}
