package restore

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"heeler/internal/fsys"
	"heeler/internal/match"
)

// now reads the clock of /proc/PID/stat, which ticks a hundred times a second.
func now() origin {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &t) // every kernel that Go runs on has it
	load, _ := os.ReadFile("/proc/loadavg")
	last, _ := strconv.Atoi(strings.TrimSpace(string(load[strings.LastIndexByte(string(load), ' ')+1:]))) // with zero, all are looked at
	return origin{Clock: t.Nano() / 1e7, LastPID: last}
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func find(pid int) (process, bool) {
	stat, _ := os.ReadFile(procFile(pid, "stat")) // it may have ended
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" {
		return process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	terminal, _ := strconv.Atoi(fields[4])
	started, err := strconv.ParseInt(fields[19], 10, 64)
	return process{pid, parent, started, terminal}, err == nil
}

// since returns at least the processes that have started since then.
func since(o origin) (found []process) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	wrapped := now().LastPID < o.LastPID
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && (pid > o.LastPID || wrapped) {
			if p, ok := find(pid); ok && p.started >= o.Clock {
				found = append(found, p)
			}
		}
	}
	return found
}

// worksIn reports whether a process stands in the project, and is no part of the
// client's machinery: a hook, or a shell that waits for the next call.
func worksIn(p process, root string) bool {
	if dir, err := os.Readlink(procFile(p.pid, "cwd")); err != nil || !fsys.Within(dir, root) {
		return false
	}
	line, _ := os.ReadFile(procFile(p.pid, "cmdline"))
	words := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	program := words[0][strings.LastIndexByte(words[0], '/')+1:]
	switch {
	case strings.Contains(strings.Join(words, " "), "heeler hook "), program == "heeler" && slices.Contains(words, "undo"):
		return false
	case match.Listed("bash zsh sh", program) && !slices.ContainsFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }):
		return false
	}
	return true
}
