package runner

import (
	"context"
	"io"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

type Args struct {
	_ func()
}

func (Args) Dir() string
func (Args) Platform() string
func (Args) Flag(name string) string
func (Args) Repeats() int
func (Args) Operands() ([]string, Args)
func Diagnose(ctx context.Context, args Args, opts DiagnoseOptions) (*result.Diagnosis, error)

type DiagnoseOptions struct {
	Package  string
	Test     string
	Root     string
	Budget   time.Duration
	Recorded func(result.TestID) result.Conditions
	Skip     []result.TestID
	Progress func(line string)
}

func Locate(ctx context.Context, dir string, root string, patterns []string) ([]result.Source, error)

type Options struct {
	Root        string
	Seed        int64
	Retries     int
	NoReplay    bool
	MaxFailures int
	Budget      time.Duration
	Excuses     func(id result.TestID, symptoms []string) bool
	Skip        []result.TestID
	Shard       int
	Shards      int
	Timings     map[string]float64
	Remembered  map[string]float64
	Since       string
	Isolate     bool
	PinRand     bool
	Event       func(*result.Event)
	Progress    func(result.Progress)
	Settled     func(*result.Package)
	Stderr      io.Writer
}

func ParseArgs(ctx context.Context, args []string, claim func(args []string, beforePackages bool) (int, error)) (Args, error)
func PassThrough(ctx context.Context, args Args) (ran bool, status int, err error)
func Run(ctx context.Context, args Args, opts Options) (*result.Run, error)
func Stress(ctx context.Context, args Args, opts StressOptions) (*result.Stress, error)

type StressOptions struct {
	Package  string
	Test     string
	Root     string
	Runs     int
	Budget   time.Duration
	Load     bool
	Shared   bool
	PinRand  bool
	Seed     int64
	DelayAt  string
	Delay    time.Duration
	Progress func(line string)
	Warn     func(text string)
}
type UsageError struct {
	Flag    string
	Message string
}

func (*UsageError) Error() string
func (*UsageError) ExitCode() int
func Verify(ctx context.Context, args Args, opts VerifyOptions) ([]result.Clearance, error)

type VerifyOptions struct {
	Suspects []result.Suspect
	Root     string
	Runs     int
	Budget   time.Duration
	Skip     []result.TestID
	Progress func(line string)
	Warn     func(text string)
}
