package investigate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gotestq/gotestq/internal/goflags"
	"github.com/gotestq/gotestq/runner/internal/checkout"
	"github.com/gotestq/gotestq/runner/internal/gotext"
	"github.com/gotestq/gotestq/runner/internal/gotool"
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
	oldTests := r.old.suite.Source.Tests
	d := r.difference
	loss, err := r.proof.FindLostPolluter(verify.PolluterQuestion{
		ExecutorFor: func(test string) verify.Executor { return r.versionsOf(ctx, test) },
		Touched:     d.changedAmong(oldTests),
		Rewritten:   revision.RewrittenTests(oldTests, d.testCode(d.old), d.testCode(d.now)),
		Tests:       tests,
		Edited:      d.changedAmong(tests),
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

// errorPlace matches the place of a compiler's error. For an old test that is the overlay's copy.
var errorPlace = regexp.MustCompile(`(?m)^(.+_test\.go):(\d+):`)

// isObsolete reports whether a test no longer builds with today's code, as when the variable that
// it set is gone.
func (r *proofRun) isObsolete(ctx context.Context, test string) bool {
	now := r.cand.group.executor.suite
	old, err := now.With(ctx, r.difference.oldTests(now))
	if err != nil {
		return false
	}
	defer old.Close()
	refusal, refused := errors.AsType[*gotool.Refusal](old.Build(ctx, trial.Trial{}))
	if !refused {
		return false
	}
	code := r.difference.codeOf(test, r.difference.old)
	for _, place := range errorPlace.FindAllStringSubmatch(refusal.Text, -1) {
		text, _ := os.ReadFile(place[1]) // without it the test counts as lost
		lines := strings.Split(string(text), "\n")
		line, _ := strconv.Atoi(place[2])
		if line >= 1 && line <= len(lines) && revision.HasLine(code, lines[line-1]) {
			return true
		}
	}
	return false
}
