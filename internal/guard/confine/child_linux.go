package confine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Mounts are made between the fork and the command's start, where os/exec runs nothing of
// ours, and starting Heeler again for them would be a third of what confinement costs.
// A forked Go process has no runtime: it may not allocate or grow its stack. So the parent
// lists system calls with their arguments, and the child only makes them.

// step is one system call of the child's.
type step struct {
	number uintptr
	args   [5]uintptr
	// gives is its result if it works. It may fail if it is optional, or is about a
	// path, over, that is gone or out of reach.
	gives    uintptr
	optional bool
	over     uintptr
	// does completes "cannot".
	does string
}

// child is all that a forked process is to do.
type child struct {
	steps []step
	// pinned holds what their arguments point to.
	pinned runtime.Pinner
	err    error
}

// add appends a step, and returns it for amending until the next.
func (c *child) add(does string, number uintptr, args ...uintptr) *step {
	s := step{does: does, number: number}
	copy(s.args[:], args)
	c.steps = append(c.steps, s)
	return &c.steps[len(c.steps)-1]
}

func address[T any](c *child, value *T) uintptr {
	c.pinned.Pin(value)
	return uintptr(unsafe.Pointer(value))
}

func (c *child) text(text string) uintptr {
	first, err := syscall.BytePtrFromString(text)
	if c.err = cmp.Or(c.err, err); err != nil {
		return 0
	}
	return address(c, first)
}

func (c *child) texts(texts []string) uintptr {
	list := make([]uintptr, len(texts)+1)
	for i, text := range texts {
		list[i] = c.text(text)
	}
	return address(c, &list[0])
}

// signalSetSize is the kernel's, in bytes.
const signalSetSize = 8

// fork starts a child in new namespaces. Once admit has returned, the child takes the steps
// that plan lists. fork returns when it has become a program, or has ended.
func fork(plan func(c *child, signalMask uintptr), admit func(pid int) error) (pid int, err error) {
	var admitted, failures [2]int
	if err := unix.Pipe2(admitted[:], unix.O_CLOEXEC); err != nil {
		return 0, err
	}
	defer unix.Close(admitted[0])
	if err := unix.Pipe2(failures[:], unix.O_CLOEXEC); err != nil {
		return 0, errors.Join(err, unix.Close(admitted[1]))
	}
	defer unix.Close(failures[0])

	c, mask := new(child), new(unix.Sigset_t)
	defer c.pinned.Unpin()
	c.add("follow its parent", unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL))
	c.add("close a pipe", unix.SYS_CLOSE, uintptr(admitted[1]))
	c.add("hear from its parent", unix.SYS_READ, uintptr(admitted[0]), address(c, new(byte)), 1).gives = 1
	plan(c, address(c, mask))

	failure := new([2]uintptr)
	if err = c.err; err == nil {
		pid, err = c.start(mask, uintptr(failures[1]), failure)
	}
	unix.Close(failures[1])
	if err == nil {
		if err = admit(pid); err == nil {
			_, err = unix.Write(admitted[1], []byte{1})
		}
	}
	unix.Close(admitted[1])
	if err != nil {
		err = fmt.Errorf("%w (%w)", errNoNamespace, err)
	} else if n, _ := ignoringEINTR(func() (int, error) {
		return unix.Read(failures[0], unsafe.Slice((*byte)(unsafe.Pointer(failure)), unsafe.Sizeof(*failure)))
	}); n > 0 {
		err = fmt.Errorf("cannot %s: %w", c.steps[failure[0]].does, syscall.Errno(failure[1]))
	}
	if err != nil && pid > 0 {
		wait(pid)
	}
	return pid, err
}

// start forks with all signals blocked, since Go's handlers cannot run in the child.
func (c *child) start(mask *unix.Sigset_t, failures uintptr, failure *[2]uintptr) (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, mask); err != nil {
		return 0, err
	}
	pid, errno := cloneAndTake(c.steps, failures, failure)
	if _ = unix.PthreadSigmask(unix.SIG_SETMASK, mask, nil); errno != 0 { // it has just worked
		return 0, errno
	}
	return int(pid), nil
}

// cloneAndTake returns only in the parent. A step that fails is written to failures, as its
// number and the error's. Nothing in here may call a function that can grow the stack.
//
//go:nosplit
//go:norace
func cloneAndTake(steps []step, failures uintptr, failure *[2]uintptr) (uintptr, syscall.Errno) {
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_NEWUSER|unix.CLONE_NEWNS|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if pid != 0 || errno != 0 {
		return pid, errno
	}
	code := uintptr(0)
	for i := range steps {
		s := &steps[i]
		result, _, errno := syscall.RawSyscall6(s.number, s.args[0], s.args[1], s.args[2], s.args[3], s.args[4], 0)
		if errno == 0 && result == s.gives || s.optional {
			continue
		}
		if cwd := unix.AT_FDCWD; s.over != 0 {
			if _, _, why := syscall.RawSyscall6(unix.SYS_FACCESSAT, uintptr(cwd), s.over, unix.F_OK, 0, 0, 0); why == unix.ENOENT || why == unix.EACCES {
				continue
			}
		}
		failure[0], failure[1], code = uintptr(i), uintptr(errno), cannotRun
		_, _, _ = syscall.RawSyscall6(unix.SYS_WRITE, failures, uintptr(unsafe.Pointer(failure)), unsafe.Sizeof(*failure), 0, 0, 0)
		break
	}
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT_GROUP, code, 0, 0, 0, 0, 0)
	}
}
