package cli

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gotestq/gotestq/internal/ci"
	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/runner"
	"github.com/gotestq/gotestq/runner/result"
)

// ciFlag is --ci, of run and merge.
type ciFlag struct{ on bool }

func (c *ciFlag) define(flags *flag.FlagSet) {
	flags.BoolVar(&c.on, "ci", false,
		"take --since, --base and --no-update from the CI system's event, and pull the history if a test fails")
}

// choosePackages gives a job that names none those of $GOTESTQ_PACKAGES. The Action sets that,
// since it cannot tell a package from a flag's value.
func (c ciFlag) choosePackages(inv *invocation) {
	_, named, _ := inv.goArgs.Words()
	usual := strings.Fields(os.Getenv("GOTESTQ_PACKAGES"))
	if c.on && len(named) == 0 && len(usual) > 0 && !inv.gotestsumLine.Raw {
		inv.goArgs = inv.goArgs.WithPackages(usual)
	}
}

// apply sets the flags that the job's event calls for. It comes before the file's
// settings, which it beats as any flag does.
func (c ciFlag) apply(ctx context.Context, inv *invocation, file *quarantine.File) {
	if !c.on {
		return
	}
	repo := git.Repo{Dir: file.Root()}
	given := func(name string) bool { return isSet(inv.flags, name) }
	set := func(name, value string) {
		if inv.flags.Lookup(name) != nil && !given(name) {
			_ = inv.flags.Set(name, value) // each takes such a value
		}
	}

	// Whoever has turned comparisons off does not want the event's either.
	base := file.Flags()["base"]
	if given("base") {
		base = inv.flags.Lookup("base").Value.String()
	}
	switch inv.job.Event {
	case ci.PullRequest, ci.MergeQueue:
		set("no-update", "true")
		if base == "none" && repo.IsShallow(ctx) {
			return // --since would have to fetch, which that forbids
		}
		if base != "" && base != "none" && !given("since") {
			set("base", runner.BaseOfEvent) // or the setting would stand in for it
		}
		set("since", runner.BaseOfEvent)
	case ci.Push:
		onDefault := repo.IsOnDefaultBranch(ctx)
		if !onDefault {
			set("no-update", "true")
		}
		// A --since that is given names a base too. But on the default branch itself,
		// --since=origin/main would find no change to blame.
		if base != "none" && (onDefault || !given("since")) {
			set("base", runner.BaseOfEvent)
		}
	}
}

// pullTimeout bounds how long a remote can hold up a run.
const pullTimeout = time.Minute

// A historyPull pulls the team's history when the first failure needs it, and never for
// a green run. Goroutines may share it.
type historyPull struct{ pull func() }

func (c ciFlag) historyPull(ctx context.Context, history *quarantine.History, stderr io.Writer) historyPull {
	if !c.on {
		return historyPull{pull: func() {}}
	}
	return historyPull{pull: sync.OnceFunc(func() {
		limited, cancel := context.WithTimeoutCause(ctx, pullTimeout, errors.New("the remote took too long"))
		defer cancel()
		done, err := history.Pull(limited, quarantine.ShareOptions{})
		warn(stderr, done.Warnings...)

		hasNoRemote := exitStatus(err) == exitUsage
		if err != nil && !hasNoRemote && ctx.Err() == nil {
			warn(stderr, err.Error())
		}
	})}
}

// beforeRuling pulls if something in the package failed.
func (p historyPull) beforeRuling(pkg *result.Package) {
	failed := func(test result.Test) bool { return test.Verdict != result.Pass && test.Verdict != result.Skip }
	if slices.ContainsFunc(pkg.Notable, failed) {
		p.pull()
	}
}

// serve makes the runner's questions and results wait for the pull.
func (p historyPull) serve(o *runner.Options) {
	stuckOnDefault := o.StuckOnDefault
	o.StuckOnDefault = func(id result.TestID, symptoms []string, origin result.Origin) bool {
		p.pull()
		return stuckOnDefault(id, symptoms, origin)
	}
	settled := o.Settled
	o.Settled = func(pkg *result.Package) {
		p.beforeRuling(pkg)
		settled(pkg)
	}
}
