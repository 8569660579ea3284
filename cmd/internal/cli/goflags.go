package cli

import (
	"context"
	"errors"
	"flag"

	"github.com/gotestq/gotestq/runner"
)

// parseGoFlags sets our flags, which have two dashes, and leaves the rest to go
// test and the test binary.
func parseGoFlags(ctx context.Context, flags *flag.FlagSet, args []string) (runner.Args, error) {
	goArgs, err := runner.ParseArgs(ctx, args, func(args []string, beforePackages bool) (int, error) {
		used, err := setFlag(flags, args)
		if pointer := gotestsumPointer(args[0], beforePackages); used == 0 && err == nil && pointer != "" {
			return 0, usagef("%s", pointer)
		}
		return used, err
	})
	if usage, ok := errors.AsType[*runner.UsageError](err); ok && usage.Flag != "" {
		if pointer := gotestsumPointer(usage.Flag, true); pointer != "" {
			return goArgs, usagef("%s", pointer)
		}
		if near := nearestFlag(flags, usage.Flag); near != "" {
			return goArgs, usagef("%s. Did you mean --%s?", usage.Message, near)
		}
	}
	return goArgs, err
}
