package cli

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"slices"

	"github.com/gotestq/gotestq/cmd/internal/recall"
	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner"
	"github.com/gotestq/gotestq/runner/result"
)

// dailyFlags are the flags of run that choose what runs and when, and gotestsum's.
// They wrap one plain run.
type dailyFlags struct {
	flags             *flag.FlagSet
	run               *runFlags
	gotestsum         *gotestsumFlags
	split             splitFlag
	watch, lastFailed bool
	// root is the checkout, once a run has begun.
	root string
	// owed is what --last-failed runs, and elsewhere what it keeps for later, since it
	// was given other packages.
	owed, elsewhere map[string]recall.Debt
	notes           []string
}

func defineDailyFlags(flags *flag.FlagSet, r *runFlags) action {
	d := &dailyFlags{flags: flags, run: r, gotestsum: defineGotestsumFlags(flags)}
	r.daily = d
	flags.Var(&d.split, "split", "run a slow package's tests in several processes, within -p and across shards; --split=PATTERN only for those packages")
	flags.DurationVar(&r.options.TestTimeout, "test-timeout", 0, "stop a top-level test that has run for `TIME`, judge it as a hang, and finish the rest")
	flags.BoolVar(&d.lastFailed, "last-failed", false, "run what blocked in this checkout's last run, with that run's flags")
	flags.BoolVar(&d.watch, "watch", false, "run, and after each save run the packages that it affects; never edits the quarantine file")
	return d.start
}

func (d *dailyFlags) start(ctx context.Context, c *call) error {
	d.gotestsum.readVariables(c)
	if !c.watching {
		d.gotestsum.choosePackages(c)
	}
	switch {
	case (d.watch || d.lastFailed) && d.run.shard.shard != "":
		return usagef("--watch and --last-failed are for one machine; drop them, or --shard")
	case d.watch && d.lastFailed:
		return usagef("--watch and --last-failed both say what to run; drop one of them")
	case d.watch && !c.watching:
		return d.watchRuns(ctx, c)
	case d.lastFailed:
		if err := d.recallLastRun(ctx, c); err != nil {
			return err
		}
	}
	done, err := d.gotestsum.addOutputs(c, d.run.outputs)
	defer done()
	if err != nil {
		return err
	}
	err = d.run.run(ctx, c)
	if decision := d.run.outputs.decision; decision != nil {
		d.saveLastRun(c, decision)
	}
	return cmp.Or(d.gotestsum.runHook(ctx, c, d.run.outputs), err)
}

// test is runner.Run, with what earlier runs left for it and what it leaves for the next.
func (d *dailyFlags) test(ctx context.Context, c *call, o runner.Options, file *quarantine.File, history *quarantine.History) (*result.Run, error) {
	times := recall.TimesIn(history.Dir())
	d.addSplit(c, &o, file, times)
	d.root = file.Root()
	if o.Only == nil {
		d.saveLastRun(c, nil) // in case this one is killed
	}
	if settled := o.Settled; d.owed != nil {
		o.Settled = func(pkg *result.Package) { d.owed[pkg.Path].Collect(pkg); settled(pkg) }
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if limit := d.gotestsum.maxFails; limit > 0 {
		d.run.outputs.listeners = append(d.run.outputs.listeners, &failureLimit{limit, func() {
			d.notes = append(d.notes, fmt.Sprintf("--max-fails=%d was reached, which stopped the run", limit))
			stop()
		}})
	}
	run, err := runner.Run(ctx, c.goArgs, o)
	if run != nil {
		d.keepTimes(c, o, run, times)
		run.Notes = slices.Concat(run.Notes, d.gotestsum.notes, d.notes)
	}
	return run, err
}
