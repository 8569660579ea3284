package cli

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/gotestq/gotestq/runner"
)

var runCommand = &command{
	name:     "run",
	operands: "[flags] [go test's arguments]",
	summary:  "run go test, judge failures, list new flakes (default)",
	goFlags:  true,
	about: `Runs go test. Each failure is rerun alone and then among its neighbours, with the
same seed and in a fresh environment. A flaky test gets an entry in
.quarantine.yaml and does not block; a broken one blocks. The word "run" can be
left out.

gotestq's flags have two dashes and may stand anywhere before -args. All else is
go test's or the test binary's. gotestsum's command lines work too.

Exit status: 0 nothing blocks, 1 something blocks, 2 bad usage or a bad
quarantine file, 3 gotestq could not do its own part, 128+N signal N.

Examples:
  gotestq ./...
  gotestq -race -shuffle=on --junitfile=out/junit.xml ./...
  gotestq --ci ./...                                in any CI job
  gotestq --seed=482113 -run TestCheckout ./cart    with an earlier run's seed`,
	newConfig: func() config { return new(runConfig) },
}

type runConfig struct {
	// options has the flags that go to the runner as they are.
	options   runner.Options
	store     storeConfig
	decision  decisionConfig
	output    outputConfig
	gotestsum gotestsumConfig
	ci        ciFlag

	// shard and timings are --shard and --timings.
	shard, timings string
	split          splitFlag
	watch          bool
	lastFailed     bool
	cacheByContent bool
}

func (c *runConfig) define(flags *flag.FlagSet) {
	c.store.define(flags)
	c.decision.define(flags)
	c.output.define(flags)
	c.gotestsum.define(flags, &c.output)
	c.ci.define(flags)

	o := &c.options
	flags.IntVar(&o.Retries, "retries", 0,
		"at most `N` reruns alone, and N replays, for each failure (default 3, and up to 10 while they are cheap)")
	flags.BoolVar(&o.NoReplay, "no-replay", false,
		"trust a pass alone; faster on slow packages, but blind to failures that need their neighbours")
	flags.Int64Var(&o.Seed, "seed", 0,
		"the run's seed `N`, for -shuffle=on and GOTESTQ_SEED (default: $GOTESTQ_SEED, else random)")
	flags.IntVar(&o.MaxFailures, "max-failures", 50,
		"with more than `N` failed top-level tests that are not listed, rerun none")
	flags.DurationVar(&o.Budget, "budget", 0,
		"`TIME` for all reruns (default 10m, or twice the first pass if more)")
	flags.StringVar(&o.Since, "since", "",
		"run tests that changed since git's `REF`, or use code that did, up to 20 more times; "+
			"a flake that the change brought blocks")
	flags.StringVar(&o.Base, "base", "",
		"compare failures with the commit at which HEAD left git's `REF`, or none "+
			"(default: stuck tests only, with the target or default branch)")
	flags.BoolVar(&o.TrustCache, "trust-cache", false,
		"under --ci or --since, take go's cached passes even where its cache could miss the change")
	flags.BoolVar(&o.Isolate, "isolate", false,
		"give each package fresh home and temp directories in the first pass too")
	flags.BoolVar(&o.PinRand, "pin-rand", false,
		"seed math/rand and math/rand/v2 from the run's seed")
	flags.BoolVar(&o.Pin, "pin", false,
		"make map order, select and math/rand follow the run's seed")
	flags.DurationVar(&o.TestTimeout, "test-timeout", 0,
		"stop a top-level test that has run for `TIME`, judge it as a hang, and finish the rest")

	flags.StringVar(&c.shard, "shard", "",
		"run only part `I/N` of the packages, counting from 1; auto takes both numbers from the CI system")
	flags.StringVar(&c.timings, "timings", "",
		"balance shards, and start slow packages first, by the times in an earlier `REPORT`")
	flags.Var(&c.split, "split",
		"run a slow package's tests in several processes, within -p and across shards; "+
			"--split=PATTERN only for those packages")
	flags.BoolVar(&c.watch, "watch", false,
		"run, and after each save run the packages that it affects; never edits the quarantine file")
	flags.BoolVar(&c.lastFailed, "last-failed", false,
		"run what blocked in this checkout's last run, with that run's flags")
	flags.BoolVar(&c.cacheByContent, "cache-by-content", false,
		"set files' times from their content for the run, so that go's test cache works in a fresh clone")
}

func (c *runConfig) outputs() *outputConfig { return &c.output }

func (c *runConfig) run(ctx context.Context, inv *invocation) error {
	c.gotestsum.readVariables(inv)
	c.gotestsum.choosePackages(inv)
	c.ci.choosePackages(inv)
	if c.shard != "" && (c.watch || c.lastFailed) {
		return usagef("--watch and --last-failed are for one machine; drop them, or --shard")
	}
	switch {
	case c.watch && c.lastFailed:
		return usagef("--watch and --last-failed both say what to run; drop one of them")
	case c.watch && c.cacheByContent:
		return usagef("--cache-by-content is for a fresh clone, and --watch would take its changes for saves; drop it")
	case c.watch:
		return watch(ctx, inv, c)
	case c.lastFailed:
		return runLastFailed(ctx, inv, c)
	}
	return (&testRun{inv: inv, cfg: c}).execute(ctx)
}

// again returns a config and an invocation for one more run with the flags that
// were typed. That run gets its own seed, and the settings that the file has by then.
func (inv invocation) again() (*invocation, *runConfig) {
	cfg := new(runConfig)
	inv.flags = flag.NewFlagSet(inv.command.name, flag.ContinueOnError)
	inv.typed = slices.Clone(inv.typed)
	inv.now = time.Now()
	inv.reportsCleared = false
	cfg.define(inv.flags)
	for _, f := range inv.typed {
		_ = inv.flags.Set(f.name, f.value) // it has been accepted before
	}
	cfg.gotestsum.readVariables(&inv)
	return &inv, cfg
}

// A test that fails half its runs fails all ten of these reruns once in 1,024 times.
const (
	sureRetries  = 3
	spareRetries = 7
)

// fillInDefaults is for the flags whose default, or whose zero, is not the runner's.
// It comes after the file's settings.
func (c *runConfig) fillInDefaults(flags *flag.FlagSet) {
	o := &c.options
	if isSet(flags, "budget") && o.Budget == 0 {
		o.Budget = time.Nanosecond
	}
	if !isSet(flags, "retries") {
		o.Retries = sureRetries
		o.SpareRetries = spareRetries
	}
	if o.MaxFailures == 0 {
		o.MaxFailures = -1
	}
	if !isSet(flags, "seed") {
		o.Seed = defaultSeed()
	}
}

func defaultSeed() int64 {
	if seed, err := strconv.ParseInt(os.Getenv("GOTESTQ_SEED"), 10, 64); err == nil {
		return seed
	}
	return 100_000 + rand.Int64N(900_000) // short enough to type
}
