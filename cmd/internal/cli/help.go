package cli

import (
	"context"
	"flag"
	"fmt"
	"io"
	"strings"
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
		near, _ := nearest(c.operands[0], c.commands.names())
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
		fmt.Fprintf(&text, "%s  %s\n%s\n", heading, flagForm(f), wrap(usage, "        "))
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

func wrap(text, indent string) string {
	const width = 79
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n")
}
