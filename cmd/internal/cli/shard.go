package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gotestq/gotestq/quarantine"
	"github.com/gotestq/gotestq/report"
	"github.com/gotestq/gotestq/runner/result"
)

// shardFlags say which part of the packages a run takes.
type shardFlags struct{ shard, timings string }

func defineShardFlags(flags *flag.FlagSet) *shardFlags {
	s := &shardFlags{}
	flags.StringVar(&s.shard, "shard", "", "run only part `I/N` of the packages, counting from 1; auto takes both numbers from the CI system")
	flags.StringVar(&s.timings, "timings", "", "balance shards, and start slow packages first, by the times in an earlier `REPORT`")
	return s
}

// resolve returns this shard's number, from 1, and the number of shards, which
// is 0 for a run that is not sharded. The timings are seconds by package.
func (s *shardFlags) resolve(context.Context) (index, total int, timings map[string]float64, err error) {
	if index, total, err = chooseShard(s.shard, os.Getenv); err != nil || s.timings == "" {
		return index, total, nil, err
	}
	// Carrying on without them would give this shard a plan of its own.
	earlier, err := readReport(s.timings)
	if err != nil {
		return 0, 0, nil, usagef("--timings=%v", err)
	}
	timings = map[string]float64{}
	for _, pkg := range earlier.Run.Packages {
		timings[pkg.Path] = firstPassTime(pkg)
	}
	return index, total, timings, nil
}

// firstPassTime is what a package costs when it runs. For a cached one go test
// gives no time, but still gives those that its tests once took.
func firstPassTime(pkg *result.Package) float64 {
	if !pkg.Cached {
		return pkg.Elapsed
	}
	sum := 0.0
	for test := range pkg.Tests() {
		if len(test.Attempts) > 0 && !strings.Contains(test.Test, "/") {
			sum += test.Attempts[0].Elapsed
		}
	}
	return max(sum, pkg.Elapsed)
}

// shardVariables are how CI systems number the copies of a job.
var shardVariables = []struct {
	index, total string
	first        int
}{
	{"CI_NODE_INDEX", "CI_NODE_TOTAL", 1},                         // GitLab
	{"CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL", 0},                 // CircleCI
	{"BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT", 0}, // Buildkite
	// Kubernetes sets only the index, so the Job's author has to set the total.
	{"JOB_COMPLETION_INDEX", "JOB_COMPLETIONS", 0},
}

func chooseShard(value string, getenv func(string) string) (index, total int, err error) {
	if value == "" {
		return 0, 0, nil
	}
	part, whole, _ := strings.Cut(value, "/")
	if part == "auto" {
		return autoShard(value, whole, getenv)
	}
	index, total, ok := shardNumbers(part, whole, 1)
	if !ok {
		return 0, 0, usagef("--shard=%s: want I/N with I from 1 to N, such as 2/4, or auto", value)
	}
	return index, total, nil
}

// autoShard takes the index from the environment, and the total too unless the
// flag gave one, as auto/4 does.
func autoShard(value, given string, getenv func(string) string) (index, total int, err error) {
	for _, v := range shardVariables {
		part, whole := getenv(v.index), cmp.Or(given, getenv(v.total))
		if part == "" {
			continue
		}
		if whole == "" {
			return 0, 0, usagef("--shard=auto: %s is set and %s is not; set it to the number of shards, or write --shard=auto/N", v.index, v.total)
		}
		index, total, ok := shardNumbers(part, whole, v.first)
		if !ok {
			return 0, 0, usagef("--shard=%s: %s=%s is not one of %s shards counted from %d; correct the job's settings", value, v.index, part, whole, v.first)
		}
		return index, total, nil
	}
	// GitLab sets only the total for a job that is not parallel.
	if getenv("CI_NODE_TOTAL") == "1" && given == "" {
		return 1, 1, nil
	}
	return 0, 0, usagef("--shard=%s: this is no parallel job of GitLab, CircleCI or Buildkite, and no indexed Job of Kubernetes; give the numbers, as in --shard=2/4", value)
}

func shardNumbers(part, whole string, first int) (index, total int, ok bool) {
	index, badIndex := strconv.Atoi(part)
	total, badTotal := strconv.Atoi(whole)
	index += 1 - first
	return index, total, badIndex == nil && badTotal == nil && 1 <= index && index <= total
}

// headCommit returns the commit that dir has checked out, or nothing outside git.
func headCommit(ctx context.Context, dir string) string {
	git := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--quiet", "HEAD")
	git.Dir = dir
	out, _ := git.Output()
	return strings.TrimSpace(string(out))
}

// readReport's errors begin with the file's name.
func readReport(path string) (*quarantine.Decision, error) {
	var d *quarantine.Decision
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		d, err = report.ReadJSON(file)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w; give a file written by --report", path, failed.Err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}
