package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gotestq/gotestq/cmd/internal/workflow"
	"github.com/gotestq/gotestq/internal/git"
	"github.com/gotestq/gotestq/internal/safetext"
)

// This file is what init leaves to do by hand.

func (a *adoption) tellSteps(ctx context.Context) error {
	var text strings.Builder
	text.WriteString("\nLeft to do by hand:\n")
	for _, step := range a.steps(ctx) {
		indent := "  - "
		for _, line := range safetext.Fold(safetext.LogLine(step), 75) {
			text.WriteString(indent + line + "\n")
			indent = "    "
		}
	}
	_, err := io.WriteString(a.stdout, text.String())
	return err
}

func (a *adoption) steps(ctx context.Context) []string {
	if a.forge == "" {
		return []string{
			`If your CI is GitHub's or GitLab's, which no remote tells, run "gotestq init --forge=github", or gitlab.`,
			`In any other, test with "gotestq --ci --report=report.json ` + a.Args + `". ` +
				`Then run "gotestq publish report.json" in a job that can push, and runs no tests.`,
		}
	}

	var steps []string
	if a.needsInclude {
		steps = append(steps, fmt.Sprintf(`In %s, add "- local: %s" under "include:".`, gitLabFile, gitLabIncluded))
	}
	if a.mayLackStage {
		steps = append(steps, fmt.Sprintf(`If your pipeline has no stage %q, name one that it has as the input "stage" in %s.`,
			workflow.DefaultStage, gitLabIncluded))
	}
	if files := a.filesThatTest(); len(files) > 0 {
		steps = append(steps, fmt.Sprintf(`Give the new job your test flags as "args", and any set-up that your tests need. `+
			"Then take the old test job out of %s.", strings.Join(files, " and ")))
	}
	if a.Go == "" {
		steps = append(steps, fmt.Sprintf("The new workflow tests with the newest Go; name another there if that will not do. "+
			"gotestq needs %s or later, and %s asks for an older one.", workflow.OldestGo, a.GoFile))
	}
	others := a.otherModules(ctx)
	switch {
	case len(others) > 0 && a.keptWorkflow != "":
		modules := slices.Sorted(slices.Values(slices.Concat(others, a.Covered)))
		steps = append(steps, fmt.Sprintf(`See that %s has a job with a "working-directory" for each module: %s.`,
			a.keptWorkflow, strings.Join(modules, ", ")))
	case len(others) > 0:
		steps = append(steps, fmt.Sprintf(`Add a job with a "working-directory" for each module that this leaves untested: %s.`,
			strings.Join(others, ", ")))
	}
	steps = append(steps, fmt.Sprintf("Commit the files. The workflow tests pushes to %s, and what is to be merged.",
		a.DefaultBranch))
	steps = append(steps, forgeSteps[a.forge]...)
	return append(steps, "In CODEOWNERS, name the tests' owners, and who reviews .quarantine.yaml.")
}

var forgeSteps = map[string][]string{
	"github": {
		`Make "gotestq" a required check of that branch.`,
		`Under Settings, Actions, General, turn on "Allow GitHub Actions to create and approve pull requests".`,
	},
	"gitlab": {
		"Let your other required jobs run in merge request pipelines too. " +
			"gotestq starts those, and a merge request is then judged by them alone.",
		"Make a project access token with the role Developer, and the scopes api and write_repository. " +
			`Keep it in a masked, protected variable GITLAB_TOKEN, with the environment scope "gotestq".`,
	},
}

var testCommand = regexp.MustCompile(`\b(?:go test|gotestsum|tool gotestq)\b`)

// filesThatTest returns the project's workflows that would run the tests a second time.
func (a *adoption) filesThatTest() []string {
	names := []string{gitLabFile}
	entries, _ := os.ReadDir(filepath.Join(a.root, gitHubDir))
	for _, entry := range entries {
		names = append(names, path.Join(gitHubDir, entry.Name()))
	}
	return slices.DeleteFunc(names, func(name string) bool {
		text, _ := os.ReadFile(filepath.Join(a.root, name))
		return !testCommand.Match(text)
	})
}

// notOurs matches the directories that go passes over.
var notOurs = regexp.MustCompile(`(?:^|/)(?:testdata|vendor|[_.][^/]+)(?:/|$)`)

// otherModules returns the directories of those that the workflow does not test.
func (a *adoption) otherModules(ctx context.Context) []string {
	out, _ := git.Repo{Dir: a.root}.Output(ctx, "ls-files", "-z", "--", ":(glob)**/go.mod")
	var others []string
	for _, name := range git.Names(out) {
		dir := path.Dir(name)
		isGotestq := a.Source.Dir != "" && strings.HasPrefix(name, a.Source.Dir+"/")
		if !isGotestq && !notOurs.MatchString(dir) && !slices.Contains(a.Covered, dir) {
			others = append(others, dir)
		}
	}
	return others
}
