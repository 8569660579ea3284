package investigate

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/verify"
)

// checkPolluters returns a doubt if the listed test passes only because a test after which it
// failed has been deleted, or checks nothing any more.
func (r *proofRun) checkPolluters(ctx context.Context) (shortcuts, error) {
	for _, name := range r.proof.Neighbours() {
		if !r.difference.changesTest(name) {
			continue
		}
		pollutes, err := r.proof.Pollutes(r.versionsOf(ctx, r.cand.suspect.Test), name)
		if err != nil {
			return doubtOr(err, "the old code could not be run after "+name)
		}
		if !pollutes || r.hasMoved(name) { // another package is another process, which is a fix
			continue
		}
		found, err := r.checkPolluter(ctx, name)
		if found.doubt != "" || err != nil {
			return found, err
		}
	}
	return shortcuts{}, nil
}

func (r *proofRun) checkPolluter(ctx context.Context, oldName string) (shortcuts, error) {
	const remedy = "Keep that test, and undo what it leaves behind."
	doubt := fmt.Sprintf("%s is gone, and the old code fails after it. %s", oldName, remedy)
	for _, name := range r.successors(oldName) {
		polluter := r.versionsOf(ctx, name)
		polluter.oldName = oldName
		missed, err := verify.FindEmptied(polluter)
		if err != nil {
			return doubtOr(err, oldName+" has changed, and no faults could be planted to try it")
		}
		if missed == nil {
			return shortcuts{}, nil
		}
		if name == oldName {
			const emptied = "%s, after which the old code fails, now catches no planted fault. %s It used to catch:\n%s"
			doubt = fmt.Sprintf(emptied, name, remedy, missed)
		}
	}
	return shortcuts{doubt: doubt}, nil
}

// successors returns a test of the old code if it is still there, and otherwise the new
// tests, of which it may have become one.
func (r *proofRun) successors(test string) []string {
	tests := r.cand.group.executor.suite.Source.Tests
	if slices.Contains(tests, test) {
		return []string{test}
	}
	return r.newTests()
}

func (r *proofRun) newTests() []string {
	isOld := func(name string) bool { return slices.Contains(r.old.suite.Source.Tests, name) }
	return slices.DeleteFunc(slices.Clone(r.cand.group.executor.suite.Source.Tests), isOld)
}

// hasMoved reports whether a changed test file of another package declares a test.
func (r *proofRun) hasMoved(test string) bool {
	now := r.cand.group.executor.suite
	own := fromRoot(now, checkout.Resolved(now.Package.Dir))
	return slices.ContainsFunc(r.difference.others, func(name string) bool {
		if !gotext.IsTestFile(name) || filepath.Dir(name) == own {
			return false
		}
		return bytes.Contains(now.ReadSource(name), []byte("\nfunc "+test+"("))
	})
}
