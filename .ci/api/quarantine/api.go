package quarantine

import (
	"context"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

type Decision struct {
	Run       *result.Run
	Rulings   map[result.TestID]Ruling
	ExitCode  int
	Notes     []string
	Unwritten string
	_         func()
}
type Edit struct {
	_ func()
}

func (*Edit) Set(key string, text string) (err error)

type File struct {
	_ func()
}

func (*File) Apply(ctx context.Context, d *Decision, write bool) (warnings []string)
func (*File) Check(p Policy, vanished func(result.TestID) string) (problems []Problem)
func (*File) Decide(p Policy, run *result.Run) *Decision
func (*File) Rule(p Policy, pkg *result.Package) map[result.TestID]Ruling
func (*File) Listed() []result.TestID
func (*File) ByModule(dir string, packages []string) map[string][]string
func (*File) Add(ctx context.Context, p Policy, id result.TestID, declared result.Position, edit Edit) (entry string, warnings []string, err error)
func (*File) Root() string
func (*File) Name() string
func (*File) Flags() map[string]string
func (*File) Remove(ids ...result.TestID) error
func (*File) Excuses(p Policy, id result.TestID, symptoms []string) bool
func (*File) Skipped(p Policy) []result.TestID
func (*File) OwnerOf(ctx context.Context, place result.Position) string
func (*File) Standings(p Policy, h *History) (standings []Standing, warnings []string)
func (*File) Tracker(ctx context.Context, h *History, options TrackerOptions) (*Tracker, error)

type History struct {
	_ func()
}

func (*History) Record(d *Decision) error
func (*History) Timings() map[string]float64
func (*History) Conditions(id result.TestID) (result.Conditions, bool)
func (*History) Remember(d result.Diagnosis) error
func Identify(dir string, pkg string, test string) (result.TestID, error)
func Load(dir string, path string) (*File, error)
func OpenHistory(dir string, f *File) *History

type Policy struct {
	Platform    string
	Now         time.Time
	FailOnFlaky bool
	FailOnStuck bool
	MaxNew      int
	_           func()
}
type Problem struct {
	result.TestID
	Line    int
	Message string
	Warning bool
}
type Ruling struct {
	Quarantined bool
	Blocking    bool
	Stuck       bool
	Owner       string
	Issue       string
	Expires     time.Time
	Note        string
}
type Standing struct {
	result.TestID
	Owner      string
	Issue      string
	Reason     string
	Filed      bool
	Symptoms   []string
	Platforms  []string
	Skip       bool
	Added      time.Time
	Expires    time.Time
	Expired    bool
	Runs       int
	Failures   int
	Recent     []result.Verdict
	LastFailed time.Time
	Conditions result.Conditions
	Repro      string
	Diagnosis  *result.Diagnosis
	Diagnoses  []*result.Diagnosis
	Attention  string
	Advice     string
}
type SyncOptions struct {
	DryRun bool
	Close  bool
}
type Tracker struct {
	_ func()
}

func (*Tracker) Sync(ctx context.Context, p Policy, options SyncOptions, tell func(line string)) error
func (*Tracker) FileIssues(ctx context.Context, d *Decision, tell func(line string)) error

type TrackerOptions struct {
	Forge   string
	APIURL  string
	Project string
}
