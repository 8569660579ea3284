package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// ownGroup also ends the process if gotestq is killed outright.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// processTable returns each process's parent, and the processes that have the
// mark in their environment.
func processTable(mark string) (parents map[int]int, marked []int) {
	parents = map[int]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The command's name is in brackets and may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parents[pid], _ = strconv.Atoi(string(fields[1]))
		}
		if environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(environ, []byte(mark)) {
			marked = append(marked, pid)
		}
	}
	return parents, marked
}
