package checkout

import (
	"cmp"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gotestq/gotestq/internal/ci"
)

// clones has a remote on whose main four commits follow each other. The branch topic left
// it at the second, and has 40 of its own, which is more than the first fetch gets.
const clones = `git init -qb main full; cd full; git config uploadpack.allowFilter true
	step() { echo $1 >f; git add f; git commit -qm $1; git tag $1; }
	step one; step two; git checkout -qb topic; for i in $(seq 40); do git commit -qm t --allow-empty; done; step mine
	git checkout -q main; step three; step four; cd ..
`

func open(t *testing.T, dir string) *Repository {
	t.Helper()
	scratch := t.TempDir()
	repo, err := Open(t.Context(), dir, func() (string, error) { return os.MkdirTemp(scratch, "") })
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func notEdited() (bool, error) { return false, nil }

func TestTheBaseOfAClone(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, clones)
	tag := func(name string) string { return sh(t, dir, "git -C full rev-parse "+name) }
	for name, c := range map[string]struct {
		clone, then, ref string
		job              ci.Job
		want             string
		fetches          bool
	}{
		"whole":                         {clone: "--branch=topic", want: "two"},
		"whole, on main":                {want: "three"},
		"one branch":                    {clone: "--single-branch --branch=topic", want: "two", fetches: true},
		"partial":                       {clone: "--filter=blob:none --branch=topic", want: "two", fetches: true},
		"without trees":                 {clone: "--filter=tree:0 --branch=topic", want: "two", fetches: true},
		"shallow":                       {clone: "--depth=1 --branch=topic", want: "two", fetches: true},
		"shallow, all branches":         {clone: "--depth=1 --no-single-branch --branch=topic", want: "two", fetches: true},
		"shallow, on main":              {clone: "--depth=1", want: "three", fetches: true},
		"shallow, and a commit":         {clone: "--depth=1 --branch=topic", then: "echo more >f; commit", ref: "origin/main", want: "two", fetches: true},
		"shallow, some steps ago":       {clone: "--depth=1", ref: "HEAD~2", want: "two", fetches: true},
		"a push of three":               {clone: "--depth=1", job: ci.Job{Event: ci.Push, Branch: "main", Commit: tag("four"), Base: tag("one")}, want: "one", fetches: true},
		"a forced push":                 {clone: "--depth=1", job: ci.Job{Event: ci.Push, Branch: "main", Commit: tag("four"), Base: tag("mine")}, want: "two", fetches: true},
		"a kept checkout":               {clone: "--branch=topic", then: "git update-ref refs/remotes/origin/main one", job: ci.Job{Event: ci.PullRequest, Target: "main"}, want: "two"},
		"a kept checkout of one branch": {clone: "--single-branch --branch=topic", then: "git update-ref refs/remotes/origin/main one", job: ci.Job{Event: ci.PullRequest, Target: "main"}, want: "two", fetches: true},
		"a queue":                       {clone: "--depth=1 --branch=topic", job: ci.Job{Event: ci.MergeQueue, Commit: tag("mine"), Base: tag("one")}, want: "one", fetches: true},
	} {
		t.Run(name, func(t *testing.T) {
			clone := filepath.Join(t.TempDir(), "clone")
			sh(t, dir, "git clone -q "+c.clone+" file://$PWD/full "+clone+"; cd "+clone+"; "+c.then)
			const state = `find .git -type f -exec cksum {} + | sort`
			before := sh(t, clone, state)
			repo := open(t, clone)
			base, err := repo.Base(t.Context(), c.ref, c.job, notEdited)
			if err := cmp.Or(err, repo.Provide(t.Context(), base)); err != nil || base != tag(c.want) {
				t.Fatalf("got %s, %v; want %s", base, err, c.want)
			}
			copied, err := NewCopy(t.Context(), repo, clone, Spec{Commit: base})
			if err != nil {
				t.Fatal(err)
			}
			defer copied.Remove()
			expect(t, copied.Top(), "cat f; git log -1 --format=%s", c.want+" "+c.want)
			expect(t, clone, state, before)
			if repo.Fetched() != c.fetches {
				t.Errorf("fetched is %v", repo.Fetched())
			}
		})
	}
}

func TestAFetchHasTheCredentialsOfTheCheckout(t *testing.T) {
	dir := Resolved(t.TempDir())
	sh(t, dir, clones)
	backend := &cgi.Handler{
		Path: filepath.Join(sh(t, dir, "git --exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"},
	}
	const credentials = "am9iOnNlY3JldA==" // job:secret
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := r.Header.Values("Authorization"); len(given) != 1 || !strings.HasSuffix(given[0], credentials) {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	withToken := strings.Replace(server.URL, "://", "://job:secret@", 1)
	for name, script := range map[string]string{
		"as on GitHub": `git config -f ../extra http.` + server.URL + `/.extraheader "AUTHORIZATION: basic ` + credentials + `"
			git config includeIf.gitdir:$(pwd -P)/.git.path $PWD/../extra`,
		"as on GitLab": `git config -f ../extra url.` + withToken + `.insteadOf ` + server.URL + `; git config include.path $PWD/../extra`,
		"none":         "",
	} {
		t.Run(name, func(t *testing.T) {
			clone := filepath.Join(t.TempDir(), "clone")
			sh(t, dir, "git clone -q --depth=1 --branch=topic file://$PWD/full "+clone+"; cd "+clone+"; git remote set-url origin "+server.URL+"/full\n"+script)
			_, err := open(t, clone).Base(t.Context(), "", ci.Job{}, notEdited)
			if refused := err != nil && strings.Contains(err.Error(), "could not be fetched"); refused != (name == "none") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestDifferencesGoByContent(t *testing.T) {
	dir := Resolved(t.TempDir())
	sh(t, dir, `git init -q; for name in assumed skipped sparse touched same; do echo old >$name; done; commit
		git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped sparse
		echo new >assumed; echo new >skipped; rm sparse; touch -t 200101010000 touched; touch untracked`)
	got, err := open(t, dir).Differences(t.Context(), "HEAD")
	want := Differences{Tracked: []string{dir + "/assumed", dir + "/skipped"}, Untracked: []string{dir + "/untracked"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
