package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	// isOlder is true if that job is of an earlier commit, since which a package has changed
	// that all others import.
	isOlder bool
}

var setups = []setup{
	{name: "go test, frozen cache", frozen: true},
	{name: "go test, frozen earlier", frozen: true, isOlder: true},
	{name: "go test, rolling cache"},
	{name: "the Action", args: "./..."},
	{name: "the Action, --cache-by-content", args: "--cache-by-content ./..."},
}

// timeCI prints the table of CI minutes. CPU time varies little, so one round will do.
func (b *bench) timeCI() error {
	r := replay{dir: b.path("ci")}
	if err := r.prepare(); err != nil {
		return err
	}
	fmt.Println("| CPU, and packages | Ten pull requests | The three that change only docs | Ten pushes |")
	fmt.Println("|---|---|---|---|")
	var bills []bill
	for _, s := range setups {
		if !b.only.MatchString(s.name) {
			continue
		}
		total, err := r.bill(s)
		if err != nil {
			return err
		}
		bills = append(bills, total)
		fmt.Printf("| %s | %v | %v | %v |\n", s.name, total.requests, total.docs, total.pushes)
	}
	if len(bills) == len(setups) {
		printGoals(bills[0], bills[1], bills[2], bills[3], bills[4])
	}
	if !b.only.MatchString("50,000 files") {
		return nil
	}
	return b.timeFileTimes(b.path("files"))
}

func printGoals(frozen, frozenEarlier, rolling, action, byContent bill) {
	printGoal := func(name string, ours, theirs cost, limit float64) {
		ratio := ours.cpu / theirs.cpu
		fmt.Printf("%s: %.2f; goal %s\n", name, ratio, goalCell(fmt.Sprint(limit), ratio <= limit))
	}
	printBoth := func(name string, ours, theirs bill) {
		printGoal(name+", ten pull requests", ours.requests, theirs.requests, 0.5)
		printGoal(name+", with the pushes too", ours.requests.plus(ours.pushes), theirs.requests.plus(theirs.pushes), 0.5)
	}
	fmt.Println()
	printBoth("the Action over a frozen cache", action, frozen)
	printBoth("the Action over a cache frozen earlier", action, frozenEarlier)
	printBoth("--cache-by-content over a frozen cache", byContent, frozen)
	printGoal("--cache-by-content over a rolling cache, only docs", byContent.docs, rolling.docs, 0.3)
	fmt.Printf("packages that it ran for those: %d; goal %s\n", byContent.docs.ran, goalCell("0", byContent.docs.ran == 0))
}

// A replay has the project's remote, where the tag mainN is the default branch after N of
// the ten commits, and requestN the merge that is tested before that. Before main0 comes main-1.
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
	for i, c := range append([]commit{earlierCommit(), firstCommit()}, tenCommits()...) {
		if err := writeFiles(r.path("remote"), c.files); err != nil {
			return err
		}
		_, err := shell(r.path("remote"), `
			test -d .git || git init -qb main
			git add -A
			git commit -qm "main$1"
			git tag "main$1"
			test "$1" -le 0 || git tag "request$1" "$(git commit-tree -p HEAD^ -p HEAD -m merge 'HEAD^{tree}')"`,
			fmt.Sprint(i-1))
		if err != nil {
			return err
		}
	}
	return nil
}

// bill does not count the job of the first commit, which fills the cache. To save time,
// that job starts from what it left in the last setup that had it.
func (r *replay) bill(s setup) (bill, error) {
	first := "main0"
	if s.isOlder {
		first = "main-1"
	}
	if _, err := shell(r.dir, `rm -rf saved; mkdir -p "$1"; mv "$1" saved`, first); err != nil {
		return bill{}, err
	}
	if _, err := r.job(s, first, true); err != nil {
		return bill{}, err
	}
	if _, err := shell(r.dir, `cp -Rp saved "$1"`, first); err != nil {
		return bill{}, err
	}

	var total bill
	for i, c := range tenCommits() {
		var request cost
		var err error
		if s.args != "" {
			request, err = r.job(s, fmt.Sprint("request", i+1), false)
			if err != nil {
				return bill{}, err
			}
		}
		push, err := r.job(s, fmt.Sprint("main", i+1), !s.frozen)
		if err != nil {
			return bill{}, err
		}
		if s.args == "" { // go test has the same files and the same cache both times
			request = push
		}

		total.requests = total.requests.plus(request)
		total.pushes = total.pushes.plus(push)
		if c.onlyDocs {
			total.docs = total.docs.plus(request)
		}
	}
	return total, nil
}

// setUpTime stands for a job's first steps. go caches no test that reads a file younger than this.
const setUpTime = 2 * time.Second

var packageRan = regexp.MustCompile(`(?m)^ok\s+\S+\s+\d`)

// job tests a tag in a fresh clone, with a copy of the saved cache.
func (r *replay) job(s setup, tag string, save bool) (cost, error) {
	_, err := shell(r.dir, `
		rm -rf clone job
		git -c advice.detachedHead=false clone -q --depth=1 --branch="$1" "file://$PWD/remote" clone
		mkdir job
		cp -Rp saved job/cache`, tag)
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
		_, err = shell(r.dir, `rm -rf saved; mv job/cache saved`)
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
