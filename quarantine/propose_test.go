package quarantine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gotestq/gotestq/quarantine/internal/proposal"
)

func TestPublishRespectsAClosedRequest(t *testing.T) {
	eachTeam(t, func(t *testing.T, tm *team) {
		tm.forge.addPull(forgePull{source: proposal.Branch, target: "main", state: "open", fromFork: true})
		tm.publish(tm.report("A"))
		tm.wantForge("open", "open open") // the fork's is not ours

		ours := tm.forge.pulls[1]
		ours.state = "closed"
		ours.commit = tm.onRemote("rev-parse", proposal.Branch)
		expect(t, tm.publish(tm.report("A")), "stays so until the next new flake")
		tm.wantForge("open", "open closed")

		expect(t, tm.publish(tm.report("B")), "reopened ")
		tm.wantProposed("A", "B")
		tm.wantForge("open open", "open open")

		// Deleting the branch drops its entries.
		ours.state = "closed"
		tm.onRemote("branch", "-D", proposal.Branch)
		tm.publish(tm.report("C"))
		tm.wantProposed("C")
		tm.wantForge("closed closed open", "open closed open")
	})
}

func TestPublishKeepsWhatPeopleDid(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, nil, "# ours\ntests:\n  - package: m\n    test: Old\n")
	tm.publish(tm.report("A"))
	tm.editProposal(fileName, strings.Replace(tm.proposed(), "test: A\n", "test: A\n    owner: kim # asked\n", 1))
	tm.write(fileName, "# ours, and more\ntests:\n  - package: m\n    test: Other\n")
	tm.push("main")
	tm.publish(tm.report("B"))
	tm.wantProposed("A", "B", "Other")
	expect(t, tm.proposed(), "owner: kim # asked", "# ours, and more")

	tm.editProposal("fix.go", "package m\n")
	theirs := tm.onRemote("rev-parse", proposal.Branch)
	tm.publish(tm.report("C"))
	tm.wantProposed("A", "B", "C", "Other")
	tm.onRemote("merge-base", "--is-ancestor", theirs, proposal.Branch)

	// A slip on the branch stops the proposal, and is neither written over nor costs the run.
	tm.editProposal(fileName, "tests: [\n")
	err := tm.job().publish(t.Context(), []Report{tm.report("D")})
	expect(t, fmt.Sprint(err), "on the branch "+proposal.Branch, fileName+":")
	if tm.proposed() != "tests: [\n" || tm.history("D").Failures != 1 {
		t.Errorf("the branch has %q, and the history %+v", tm.proposed(), tm.history("D"))
	}
}

func TestPublishTakesInEachChangeOfMainOnce(t *testing.T) {
	t.Parallel()
	const old = "tests:\n  - package: m\n    test: Old\n    owner: '@x'\n"
	tm := newTeam(t, nil, old+"  - package: m\n    test: A\n")
	tm.publish(tm.report("B"))
	tm.editProposal("CODEOWNERS", "* @kim\n")

	tm.write("CODEOWNERS", "* @lee\n") // so that the branches cannot be merged
	tm.write(fileName, strings.Replace(old, "@x", "@y", 1))
	tm.push("main")
	tm.publish(tm.report("A"))
	tm.editProposal(fileName, strings.Replace(tm.proposed(), "@y", "@z", 1))
	tip := tm.onRemote("rev-parse", proposal.Branch)
	tm.publish(tm.report())
	tm.wantProposed("A", "B", "Old")
	if tm.onRemote("rev-parse", proposal.Branch) != tip {
		t.Errorf("the branch has moved, to:\n%s", tm.proposed())
	}

	expect(t, tm.onRemote("show", proposal.Branch+":CODEOWNERS"), "@kim")

	// A later change is still taken in, and the choice is told.
	tm.write(fileName, "tests: []\n")
	tm.push("main")
	expect(t, tm.publish(tm.report()), "m.Old is not listed any more")
	tm.wantProposed("A", "B")
}

func TestTheForgeMergesWhatIsProposed(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, nil, "tests:\n  - package: m\n    test: A\n")
	tm.publish(tm.report("B"))
	tm.editProposal("CODEOWNERS", "* @kim\n")

	// A is released, and flakes again.
	tm.write(fileName, "tests: []\n")
	tm.write("fix.go", "package m\n")
	tm.push("main")
	tm.publish(tm.report("A"))
	tm.wantProposed("A", "B")
	proposed := tm.proposed()

	tm.git("fetch", "-q", "origin", proposal.Branch)
	tm.git("merge", "-q", "--no-edit", "FETCH_HEAD")
	if merged := tm.git("show", "HEAD:"+fileName) + "\n"; merged != proposed {
		t.Errorf("the merge gives:\n%s\nwant:\n%s", merged, proposed)
	}
	expect(t, tm.git("ls-files"), "CODEOWNERS", "fix.go")
}

func TestTheProposalBringsNoDroppedCommitBack(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, nil, "tests: []\n")
	dropLast := func() {
		tm.git("reset", "-q", "--hard", "HEAD~")
		tm.git("push", "-qf", "origin", "main")
	}
	tm.write("oops.env", "a password\n")
	tm.push("main")
	tm.publish(tm.report("A"))
	dropLast()
	tm.publish(tm.report())
	tm.wantProposed("A")
	if files := tm.onRemote("log", "--name-only", proposal.Branch); strings.Contains(files, "oops.env") {
		t.Errorf("the proposal still has the file:\n%s", files)
	}

	// People's commits are not rewritten, though a merge has brought that one in.
	tm.editProposal("fix.go", "package m\n")
	tm.write("oops.env", "another\n")
	tm.write(fileName, "# ours\ntests: []\n")
	tm.push("main")
	tm.publish(tm.report("B"))
	dropLast()
	err := tm.job().publish(t.Context(), []Report{tm.report("C")})
	expect(t, fmt.Sprint(err), "which main has dropped")
	tm.wantProposed("A", "B")
}

func TestASquashedProposalIsSpentThoughMainGoesOn(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, nil, "tests: []\n")
	tm.publish(tm.report("A"))
	tm.editProposal("NOTES", "one\n")
	tm.write("NOTES", "one\n")
	tm.squash()
	tm.write("NOTES", "two\n")
	tm.push("main")
	expect(t, tm.publish(tm.report()), "deleted the branch")
}

func TestAClosedRequestHoldsUpNoIssue(t *testing.T) {
	tm := newTeam(t, newForge(t, "github"), entries("Old"))
	tm.publish(tm.report("A"))
	tm.wantForge("open open", "open")
	tip := tm.onRemote("rev-parse", proposal.Branch)
	tm.forge.pulls[0].state = "closed"
	tm.forge.pulls[0].commit = tip

	tm.write(fileName, entries("ByHand"))
	tm.push("main")
	told := tm.publish(tm.report())
	expect(t, told, "stays so", "for m.ByHand", "no longer listed")
	tm.publish(tm.report())
	if states := tm.forge.states(); strings.Count(states, "open") != 2 || strings.Count(states, "closed") != 1 {
		t.Errorf("issues are %q after:\n%s", states, told)
	}
	if tm.onRemote("rev-parse", proposal.Branch) != tip || tm.forge.pullStates() != "closed" {
		t.Error("the closed proposal has changed")
	}
}

func TestPublishNamesABranchInTheWay(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, nil, "")
	r := tm.report("A")
	for _, branch := range []string{"gotestq", proposal.Branch + "/old"} {
		tm.onRemote("branch", branch, "main")
		err := tm.job().publish(t.Context(), []Report{r})
		expect(t, fmt.Sprint(err), "the remote's branch "+branch+"; rename or delete that")
		tm.onRemote("branch", "-D", branch)
	}
	tm.publish(r)
	tm.wantProposed("A")
}
