package isolate

import (
	"os"
	"os/exec"
	"strconv"
)

func scratchBases() []string { return []string{os.TempDir()} }

func confine(*exec.Cmd, []string) (undo func()) { return func() {} }

func killTree(p *os.Process) error {
	// Once a process has been waited for, its id may be another's.
	if err := p.WithHandle(func(uintptr) {}); err != nil {
		return os.ErrProcessDone
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}
