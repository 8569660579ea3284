package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gotestq/gotestq/cmd/internal/filetimes"
)

// A cost is what some CI jobs took.
type cost struct {
	cpu float64 // seconds, with all children
	ran int     // packages that were not cached
}

func (c cost) plus(other cost) cost { return cost{c.cpu + other.cpu, c.ran + other.ran} }
func (c cost) String() string       { return fmt.Sprintf("%.1f s, %d ran", c.cpu, c.ran) }

// A bill has the costs of one way to test the ten commits. Each is tested as a pull
// request, and again once it is merged.
type bill struct {
	requests, pushes cost
	// docs are those of the requests that change only docs.
	docs cost
}

// A setup is a way to run CI.
type setup struct {
	name string
	// args are the Action's. Without any, go test runs.
	args string
	// frozen is true if only the first commit's job saves the cache.
	frozen bool
}

var setups = []setup{
	{name: "go test, frozen cache", frozen: true},
	{name: "go test, rolling cache"},
	{name: "the Action", args: "./..."},
	{name: "the Action, --cache-by-content", args: "--cache-by-content ./..."},
}

// timeCI prints the table of CI minutes.
func (b *bench) timeCI() error {
	r := replay{dir: b.path("ci")}
	if err := r.prepare(); err != nil {
		return err
	}
	chosen := slices.DeleteFunc(slices.Clone(setups), func(s setup) bool { return !b.only.MatchString(s.name) })
	bills, err := r.bills(chosen)
	if err != nil {
		return err
	}
	fmt.Println("| CPU, and packages | Ten pull requests | The three that change only docs | Ten pushes |")
	fmt.Println("|---|---|---|---|")
	for i, total := range bills {
		fmt.Printf("| %s | %v | %v | %v |\n", chosen[i].name, total.requests, total.docs, total.pushes)
	}
	if len(bills) == len(setups) {
		printGoals(bills[0], bills[1], bills[2], bills[3])
	}
	if !b.only.MatchString("50,000 files") {
		return nil
	}
	return b.timeFileTimes(b.path("files"))
}

func printGoals(frozen, rolling, action, byContent bill) {
	printGoal := func(name string, ours, theirs cost, limit float64) {
		ratio := ours.cpu / theirs.cpu
		fmt.Printf("%s: %.2f; goal %s\n", name, ratio, goalCell(fmt.Sprint(limit), ratio <= limit))
	}
	fmt.Println()
	printGoal("the Action over a frozen cache, ten pull requests", action.requests, frozen.requests, 0.5)
	printGoal("the same, with --cache-by-content", byContent.requests, frozen.requests, 0.5)
	printGoal("the Action over a frozen cache, with the pushes too",
		action.requests.plus(action.pushes), frozen.requests.plus(frozen.pushes), 0.5)
	printGoal("--cache-by-content over a rolling cache, only docs", byContent.docs, rolling.docs, 0.3)
	fmt.Printf("packages that it ran for those: %d; goal %s\n", byContent.docs.ran, goalCell("0", byContent.docs.ran == 0))
}

// A replay has the project's remote, where the tag mainN is the default branch after N of
// the ten commits, and requestN the merge that is tested before that.
type replay struct {
	dir string
	// script is the one that the Action runs.
	script string
}

func (r *replay) path(name string) string { return filepath.Join(r.dir, name) }

// shell runs commands in a directory, and returns what they print.
func shell(dir, commands string, args ...string) (string, error) {
	cmd := exec.Command("sh", append([]string{"-ec", commands, "sh"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(),
		"GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=bench", "GIT_AUTHOR_EMAIL=bench@invalid",
		"GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@invalid")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", commands, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (r *replay) prepare() error {
	source, err := shell(".", `go list -m -f '{{.Dir}}'`)
	if err != nil {
		return err
	}
	r.script = filepath.Join(source, "action", "job.sh")
	for n, c := range append([]commit{firstCommit()}, tenCommits()...) {
		if err := writeFiles(r.path("remote"), c.files); err != nil {
			return err
		}
		_, err := shell(r.path("remote"), `
			test -d .git || git init -qb main
			git add -A
			git commit -qm "$1"
			git tag "main$1"
			test "$1" = 0 || git tag "request$1" "$(git commit-tree -p HEAD^ -p HEAD -m merge 'HEAD^{tree}')"`,
			fmt.Sprint(n))
		if err != nil {
			return err
		}
	}
	return nil
}

// bills lets the setups take turns at each commit, since a machine's speed drifts. It does not
// count the job of the first commit, which fills the cache. To save time, that job starts from
// what it left in the setup before.
func (r *replay) bills(chosen []setup) ([]bill, error) {
	previous := "empty"
	for _, s := range chosen {
		if _, err := shell(r.dir, `mkdir -p empty; cp -Rp "$1" "$2"`, previous, s.name); err != nil {
			return nil, err
		}
		if _, err := r.job(s, "main0", true); err != nil {
			return nil, err
		}
		previous = s.name
	}

	bills := make([]bill, len(chosen))
	for n, c := range tenCommits() {
		for i, s := range chosen {
			request, push, err := r.jobs(s, n+1)
			if err != nil {
				return nil, err
			}
			bills[i].requests = bills[i].requests.plus(request)
			bills[i].pushes = bills[i].pushes.plus(push)
			if c.onlyDocs {
				bills[i].docs = bills[i].docs.plus(request)
			}
		}
	}
	return bills, nil
}

// jobs tests the nth commit as a pull request, and once it is merged.
func (r *replay) jobs(s setup, n int) (request, push cost, err error) {
	if s.args == "" { // go test has the same files and the same cache both times
		push, err = r.job(s, fmt.Sprint("main", n), !s.frozen)
		return push, push, err
	}
	request, err = r.job(s, fmt.Sprint("request", n), false)
	if err != nil {
		return cost{}, cost{}, err
	}
	push, err = r.job(s, fmt.Sprint("main", n), true)
	return request, push, err
}

// setUpTime stands for a job's first steps. go caches no test that reads a file younger than this.
const setUpTime = 2 * time.Second

var packageRan = regexp.MustCompile(`(?m)^ok\s+\S+\s+\d`)

// job tests a tag in a fresh clone, with a copy of the cache that is saved under the setup's name.
func (r *replay) job(s setup, tag string, save bool) (cost, error) {
	_, err := shell(r.dir, `
		rm -rf clone job
		git -c advice.detachedHead=false clone -q --depth=1 --branch="$1" "file://$PWD/remote" clone
		mkdir job
		cp -Rp "$2" job/cache`, tag, s.name)
	if err != nil {
		return cost{}, err
	}
	time.Sleep(setUpTime)

	cmd := exec.Command("go", "test", "./...")
	variables := []string{"GOCACHE=" + r.path("job/cache/go")}
	if s.args != "" {
		cmd = exec.Command("sh", r.script, "test")
		variables = r.actionVariables(s, strings.HasPrefix(tag, "main"))
	}
	cmd.Dir = r.path("clone")
	cmd.Env = append(cmd.Environ(), variables...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return cost{}, fmt.Errorf("%s at %s: %w\n%s", cmd, tag, err, out)
	}
	spent := cost{
		cpu: (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(),
		ran: len(packageRan.FindAll(out, -1)),
	}
	fmt.Fprintf(os.Stderr, "%s, at %s: %v\n", s.name, tag, spent)
	if save {
		_, err = shell(r.dir, `rm -rf "$1"; mv job/cache "$1"`, s.name)
	}
	return spent, err
}

func (r *replay) actionVariables(s setup, onDefault bool) []string {
	variables := []string{
		"GITHUB_ACTIONS=true",
		"GOTESTQ_ARGS=" + s.args,
		"GOTESTQ_CACHE=true",
		"GOTESTQ_DIR=" + r.path("job"),
		"GOTESTQ_HISTORY=",
		"GOTESTQ_REPORT=" + r.path("job/report.json"),
		fmt.Sprint("GOTESTQ_ON_DEFAULT=", onDefault),
	}
	if onDefault {
		return append(variables, "GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/main")
	}
	return append(variables,
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_REF=refs/pull/1/merge", "GITHUB_BASE_REF=main", "GITHUB_HEAD_REF=topic")
}

// timeFileTimes times all that --cache-by-content adds to a run, with files of 4 KiB.
func (b *bench) timeFileTimes(dir string) error {
	files := map[string]string{}
	for i := range 50_000 {
		files[fmt.Sprintf("d%d/f%d", i/50, i)] = strings.Repeat(fmt.Sprintf("%7d\n", i), 512)
	}
	if err := writeFiles(dir, files); err != nil {
		return err
	}
	if _, err := shell(dir, `git init -q; git add -A`); err != nil {
		return err
	}
	var seconds []float64
	for range b.rounds {
		started := time.Now()
		changed := filetimes.SetFromContent(context.Background(), dir, nil)
		if _, err := changed.Refused(); err != nil {
			return err
		}
		changed.Restore()
		seconds = append(seconds, time.Since(started).Seconds())
	}
	took := median(seconds)
	fmt.Printf("--cache-by-content on 50,000 files: %.2f s; goal %s\n", took, goalCell("2 s", took < 2))
	return nil
}
