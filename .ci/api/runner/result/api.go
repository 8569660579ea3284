package result

import (
	"iter"
	"time"
)

type Attempt struct {
	Kind    Kind
	Outcome Outcome
	Elapsed float64
	Output  string
}

const Broken Verdict = "broken"

type Cause string

const CauseAlways Cause = "always"
const CauseBuild Cause = "build"
const CauseCPU Cause = "cpu"
const CauseConcurrent Cause = "concurrent"
const CauseLeftover Cause = "leftover"
const CauseNeeds Cause = "needs"
const CauseOrder Cause = "order"
const CauseRace Cause = "race"
const CauseSeed Cause = "seed"
const CauseTimezone Cause = "timezone"
const CauseTiming Cause = "timing"
const CauseUnknown Cause = "unknown"

type Clearance struct {
	TestID
	Cleared  bool
	Rate     float64
	RuledOut float64
	Runs     int
	Reason   string
	Message  string
	Repro    string
}
type Conditions struct {
	Seed     int64
	Flags    []string
	Seeds    []string
	Symptoms []string
	Pause    float64
}
type Diagnosis struct {
	TestID
	Cause      Cause
	Culprits   []string
	Summary    string
	Repro      string
	Message    string
	Notes      []string
	Where      Position
	Evidence   []Experiment
	Conditions Conditions
}
type Event struct {
	Time        time.Time
	Action      string
	Package     string
	Test        string
	Elapsed     float64
	Output      string
	OutputType  string
	ImportPath  string
	FailedBuild string
	Rerun       bool
	Frame       bool
	Raw         []byte
}
type Experiment struct {
	Condition string
	Runs      int
	Failures  int
}

const Failed Verdict = "failed"

func FindSecrets(environ []string) Secrets

const Flaky Verdict = "flaky"

type Kind string

const KindAlone Kind = "alone"
const KindFirst Kind = "first"
const KindRepeat Kind = "repeat"
const KindReplay Kind = "replay"

type Outcome string

const OutcomeFail Outcome = "fail"
const OutcomeNone Outcome = "none"
const OutcomePass Outcome = "pass"
const OutcomeSkip Outcome = "skip"

type Package struct {
	Path      string
	Elapsed   float64
	Cached    bool
	NoTests   bool
	Detail    string
	Processes []Process
	Plain     []Plain
	Notable   []Test
}

func (*Package) Tests() iter.Seq[Test]

const Pass Verdict = "pass"

type Plain struct {
	Name    string
	Output  string
	Elapsed float64
	Skipped bool
}
type Position struct {
	File    string
	Line    int
	EndLine int
}
type Process struct {
	Kind    Kind
	Started time.Time
	Elapsed float64
	Failed  bool
}
type Progress struct {
	Packages  int
	Tests     int
	Failures  int
	Rerunning int
}
type Run struct {
	Seed     int64
	Complete bool
	Started  time.Time
	Elapsed  float64
	Platform string
	Flags    []string
	GoStatus int
	Signal   int
	Notes    []string
	Shard    *Shard
	Packages []*Package
}
type Secrets []string

func (Secrets) Mask(text string) string
func (Secrets) InNames() Secrets

type Shard struct {
	Index    int
	Total    int
	Plan     string
	Commit   string
	All      []string
	Coverage string
}

const Skip Verdict = "skip"

type Source struct {
	Package string
	Missing string
	Tests   map[string]Position
}
type Stress struct {
	TestID
	Runs       int
	Failures   int
	Unmeasured int
	Low        float64
	High       float64
	Copies     int
	Elapsed    float64
	Groups     []StressGroup
}
type StressGroup struct {
	Outcome  Outcome
	Count    int
	Message  string
	Symptoms []string
	Output   string
	Seed     int64
	Timeout  float64
	Repro    string
}
type Suspect struct {
	TestID
	Dir        string
	Runs       int
	Failures   int
	Conditions Conditions
	Diagnoses  []*Diagnosis
}

func Symptom(message string) string

type Test struct {
	TestID
	Verdict   Verdict
	Cause     Cause
	Attempts  []Attempt
	Repro     string
	Message   string
	Symptoms  []string
	Evidence  string
	Seeds     []string
	Inherited bool
	ListAs    string
	Changed   bool
	LeftOut   bool
	Declared  Position
	FailedAt  Position
}
type TestID struct {
	Package string
	Test    string
}

func (TestID) Covers(other TestID) bool
func (TestID) String() string

const TestMain = "TestMain"
const Unrun Verdict = "unrun"

type Verdict string
