package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/cmd/internal/workflow"
	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/internal/safetext"
	"github.com/gotestq/gotestq/quarantine"
)

var initCommand = &command{
	name:     "init",
	operands: "[flags]",
	summary:  "write a workflow for GitHub or GitLab, and a quarantine",
	about: `Init adopts gotestq in the module around the working directory. It writes a
workflow for the remote's forge and an empty .quarantine.yaml, and says what is
left to do by hand. It overwrites nothing, and leaves go.mod alone.

Examples:
  gotestq init
  gotestq init --forge=gitlab --action=acme/gotestq@v1.2.0`,
	newConfig: func() config { return new(initConfig) },
}

type initConfig struct{ forge, action string }

func (c *initConfig) define(flags *flag.FlagSet) {
	flags.StringVar(&c.forge, "forge", "", "the `KIND` of CI: github or gitlab (default: by the git remote)")
	flags.StringVar(&c.action, "action", "",
		"the `ADDRESS` at which CI gets gotestq: OWNER/NAME@REF on GitHub, or ./DIR in this repository "+
			"(default: that of this build)")
}

func (c *initConfig) run(ctx context.Context, inv *invocation) error {
	if len(inv.operands) > 0 {
		return usagef("init takes no %q; run it in the directory of the module to test", inv.operands[0])
	}
	file, _, err := new(storeConfig).open(".", inv.stderr)
	if err != nil {
		return err
	}
	a := adoption{root: file.Root(), stdout: inv.stdout}
	a.forge, err = c.chooseForge(ctx, file)
	if err != nil {
		return err
	}
	a.Source, err = c.chooseSource()
	if err != nil {
		return err
	}
	here, err := a.fromRoot(".")
	if err != nil {
		return err
	}
	repo := git.Repo{Dir: a.root}
	isIgnored := func(name string) bool {
		_, err := repo.Output(ctx, "check-ignore", "--quiet", "--", name)
		return err == nil
	}
	a.Module, err = workflow.FindModule(os.DirFS(a.root), here, isIgnored)
	if err != nil {
		return usagef("%v", err)
	}
	a.DefaultBranch = branchToTest(ctx, repo)

	if err := a.writeWorkflow(); err != nil {
		return err
	}
	if err := a.writeQuarantine(file.Name()); err != nil {
		return err
	}
	return a.tellSteps(ctx)
}

// chooseForge returns "" for another CI system.
func (c *initConfig) chooseForge(ctx context.Context, file *quarantine.File) (string, error) {
	forge := cmp.Or(strings.ToLower(c.forge), file.Forge(ctx))
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(file.Root(), name))
		return err == nil
	}
	switch {
	case forge == "github", forge == "gitlab":
		return forge, nil
	case forge != "":
		return "", usagef("--forge=%s is unknown; write github or gitlab", c.forge)
	case exists(gitLabFile):
		return "gitlab", nil
	case exists(gitHubDir):
		return "github", nil
	}
	return "", nil
}

func (c *initConfig) chooseSource() (workflow.Source, error) {
	if c.action != "" {
		source, err := workflow.ParseSource(c.action)
		if err != nil {
			return source, usagef("--action=%s: %v", c.action, err)
		}
		return source, nil
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	source, err := workflow.SourceOf(info)
	if err != nil {
		return source, usagef("%v; say where CI gets it, with --action=OWNER/NAME@REF", err)
	}
	return source, nil
}

// branchToTest is the default branch, unless that is a guess which the clone belies.
func branchToTest(ctx context.Context, repo git.Repo) string {
	branch := repo.DefaultBranch(ctx)
	if repo.Commit(ctx, branch) != "" || repo.Commit(ctx, "origin/"+branch) != "" {
		return branch
	}
	return cmp.Or(repo.Branch(ctx), branch)
}

// These are from the repository's root.
const (
	gitHubDir      = ".github/workflows"
	gitHubFile     = gitHubDir + "/gotestq.yml"
	gitLabFile     = ".gitlab-ci.yml"
	gitLabIncluded = ".gitlab/gotestq.yml"
)

// An adoption is one run of init.
type adoption struct {
	workflow.Workflow
	root   string
	forge  string
	stdout io.Writer
	// needsInclude is true if the project's own .gitlab-ci.yml has yet to include ours.
	needsInclude bool
	// mayLackStage is true if that file does not show that it has the stage of our jobs.
	mayLackStage bool
	// keptWorkflow is the name of one that was there already, and may be for another module.
	keptWorkflow string
}

// fromRoot takes a path from the working directory, and returns one with slashes.
func (a *adoption) fromRoot(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(a.root, absolute)
	return filepath.ToSlash(relative), err
}

func (a *adoption) writeWorkflow() error {
	switch a.forge {
	case "":
		return nil
	case "github":
		return a.create(gitHubFile, a.GitHub())
	}
	theirs, err := os.ReadFile(filepath.Join(a.root, gitLabFile))
	if errors.Is(err, fs.ErrNotExist) || strings.Contains(string(theirs), "templates/gotestq.yml") {
		return a.create(gitLabFile, a.GitLab())
	}
	a.needsInclude = !strings.Contains(string(theirs), gitLabIncluded)
	stage, sure := workflow.ChooseStage(theirs)
	a.Stage = stage
	a.mayLackStage = !sure
	return a.create(gitLabIncluded, a.GitLab())
}

func (a *adoption) writeQuarantine(path string) error {
	name, err := a.fromRoot(path)
	if err != nil {
		return err
	}
	return a.create(name, a.Quarantine(strings.Repeat("../", strings.Count(name, "/"))))
}

// create writes a file that does not exist yet, and says what it did.
func (a *adoption) create(name, text string) error {
	err := createFile(filepath.Join(a.root, name), text)
	switch {
	case errors.Is(err, fs.ErrExist):
		if slices.Contains([]string{gitHubFile, gitLabFile, gitLabIncluded}, name) {
			a.keptWorkflow = name
		}
		fmt.Fprintf(a.stdout, "kept %s, which is there already\n", safetext.LogLine(name))
	case err != nil:
		return fmt.Errorf("%s was not written (%w); correct that, and run init again", name, err)
	default:
		fmt.Fprintf(a.stdout, "wrote %s\n", safetext.LogLine(name))
	}
	return nil
}

func createFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return errors.New(err.Error()) // a file in a directory's place is no fs.ErrExist to the caller
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // or the next init would keep the half
		return err
	}
	return nil
}
