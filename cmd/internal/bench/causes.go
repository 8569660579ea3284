package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gotestq/gotestq/runner/result"
)

const causesFile = `package p

import ("testing"; "time")

func TestMap(t *testing.T) {
	for key := range map[int]int{1: 1, 2: 2} {
		if key == 2 { t.Fatal("2 came first") }
		return
	}
}

func TestSelect(t *testing.T) {
	a, b := make(chan int), make(chan int)
	close(a)
	close(b)
	select {
	case <-a:
	case <-b:
		t.Fatal("b won")
	}
}

func TestClock(t *testing.T) {
	if now := time.Now(); now.Month() == 2 && now.Day() == 29 { t.Fatal("a leap day") }
}
`

// timeCauses prints what the first build of the patched library costs, and then how
// long diagnose takes to name each cause that needs it.
func timeCauses(bin string) error {
	dir := filepath.Join(bin, "causes")
	if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module p\n\ngo 1.24\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "p_test.go"), []byte(causesFile), 0o644)); err != nil {
		return err
	}
	timed := func(args ...string) ([]byte, float64, error) {
		cmd := exec.Command(filepath.Join(bin, "gotestq"), args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "GOCACHE="+filepath.Join(bin, "cache"), "GOTESTQ_HISTORY="+filepath.Join(bin, "history"))
		started := time.Now()
		out, err := cmd.Output()
		return out, time.Since(started).Seconds(), err
	}
	fmt.Println("| Job | Time | Goal |\n|---|---|---|")
	for _, flag := range []string{"--pin=false", "--pin"} {
		_, seconds, err := timed(flag, "-run=^$", ".")
		if err != nil {
			return err
		}
		fmt.Printf("| the first build, with %s | %.1f s | |\n", flag, seconds)
	}
	for _, test := range []string{"TestMap", "TestSelect", "TestClock"} {
		out, seconds, err := timed("diagnose", "--json", ".", test)
		var d result.Diagnosis
		if err := errors.Join(err, json.Unmarshal(out, &d)); err != nil {
			return err
		}
		fmt.Printf("| diagnose names %s for %s | %.1f s | 20 s |\n", d.Cause, test, seconds)
	}
	return nil
}
