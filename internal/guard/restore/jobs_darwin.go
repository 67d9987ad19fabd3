package restore

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// zombie is the state of a process that has ended.
const zombie = 5

func now() origin { return origin{Clock: time.Now().UnixMicro()} }

func described(k *unix.KinfoProc) process {
	return process{int(k.Proc.P_pid), int(k.Eproc.Ppid), k.Proc.P_starttime.Nano() / 1e3, int(k.Eproc.Tdev) + 1} // it is -1 for none
}

func find(pid int) (process, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid == 0 || k.Proc.P_stat == zombie {
		return process{}, false
	}
	return described(k), true
}

// since returns the user's processes that have started since then.
func since(o origin) (found []process) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // with none, no job is seen
	for i := range all {
		if p := described(&all[i]); p.started >= o.Clock && all[i].Proc.P_stat != zombie {
			found = append(found, p)
		}
	}
	return found
}

// worksIn cannot ask for a process's folder. It takes an orphan of a shell for a
// job: what launchd starts leads a group of its own.
func worksIn(p process, _ string) bool {
	group, err := unix.Getpgid(p.pid)
	return err == nil && p.parent == 1 && group != p.pid
}
