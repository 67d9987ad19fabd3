package confine

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// stayUnmapped lets a user who has no id in the namespace, as root has none inside
// Codex's sandbox, set their ids to no effect. The system would refuse, and make,
// which resets them for each program, could start none.
func (c *child) stayUnmapped() {
	arch := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if arch == 0 {
		return
	}
	const load, equals, archAt, numberAt = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, 4, 0
	filter := []unix.SockFilter{
		{Code: load, K: archAt},
		{Code: equals, K: arch, Jf: 3},
		{Code: load, K: numberAt},
		{Code: equals, K: unix.SYS_SETRESUID, Jt: 2},
		{Code: equals, K: unix.SYS_SETRESGID, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO}, // with the number 0, which is success
	}
	c.pinned.Pin(&filter[0])
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	c.add("filter the setting of ids", unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, address(c, program))
}
