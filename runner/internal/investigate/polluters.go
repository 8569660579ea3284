package investigate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/revision"
	"github.com/gotestq/gotestq/runner/internal/trial"
	"github.com/gotestq/gotestq/runner/internal/verify"
)

// checkPolluters returns a doubt if the listed test passes only because a test after which it
// failed has been deleted, or checks nothing any more.
func (r *proofRun) checkPolluters(ctx context.Context) (shortcuts, error) {
	if !r.proof.IsAboutOrder() {
		return shortcuts{}, nil
	}
	tests := r.cand.group.executor.suite.Source.Tests
	loss, err := r.proof.FindLostPolluter(verify.PolluterQuestion{
		ExecutorFor: func(test string) verify.Executor { return r.versionsOf(ctx, test) },
		Touched:     r.difference.changedAmong(r.old.suite.Source.Tests),
		Tests:       tests,
		Edited:      r.difference.changedAmong(tests),
		MayGo:       func(test string) bool { return r.hasMoved(ctx, test) || r.isObsolete(ctx, test) },
	})
	if err != nil {
		return doubtOr(err, "the tests that it failed after have changed, and could not be tried")
	}
	if loss == nil {
		return shortcuts{}, nil
	}
	const remedy = "Keep that test, and undo what it leaves behind."
	if loss.Missed == nil {
		return shortcuts{doubt: fmt.Sprintf("%s is gone, and the old code fails after it. %s", loss.Polluter, remedy)}, nil
	}
	const emptied = "%s, after which the old code fails, now catches no planted fault. %s It used to catch:\n%s"
	return shortcuts{doubt: fmt.Sprintf(emptied, loss.Polluter, remedy, loss.Missed)}, nil
}

// hasMoved reports whether a test is now in another package. That is another process, and so a fix.
func (r *proofRun) hasMoved(ctx context.Context, test string) bool {
	now := r.cand.group.executor.suite
	own := fromRoot(now, checkout.Resolved(now.Package.Dir))
	for _, name := range r.difference.others {
		if !gotext.IsTestFile(name) || filepath.Dir(name) == own {
			continue
		}
		isThere := revision.HasArrived(test, r.difference.testCode(r.difference.old), r.old.suite.ReadSource(name), now.ReadSource(name))
		if isThere && r.isRun(ctx, name) {
			return true
		}
	}
	return false
}

// isRun reports whether "go test ./..." builds a test file, given by its path from the root.
func (r *proofRun) isRun(ctx context.Context, name string) bool {
	for dir := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(name)), "/") {
		if dir == "testdata" || dir != "." && strings.IndexAny(dir, "._") == 0 {
			return false
		}
	}
	now := r.cand.group.executor.suite
	dir := filepath.Join(now.Root, filepath.Dir(name))
	packages, _ := now.Go.List(ctx, now.Line.Pick(goflags.Listing), []string{dir}) // what go cannot list, it does not test
	return len(packages) == 1 && slices.Contains(packages[0].TestFiles(), filepath.Base(name))
}

// isObsolete reports whether a test's old file no longer builds with today's code, as when the
// variable that it set is gone.
func (r *proofRun) isObsolete(ctx context.Context, test string) bool {
	versions := r.versionsOf(ctx, test)
	versions.sameData = true // nothing is run
	defer versions.close()
	_, err := versions.Faults(verify.OldTest)
	why, refused := errors.AsType[trial.Unavailable](err)
	file := path.Base(r.old.suite.Source.Declared(test).File)
	return refused && strings.Contains(why.Error(), file+":")
}
