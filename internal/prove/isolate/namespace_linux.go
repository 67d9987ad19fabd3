package isolate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"heeler/internal/client"
)

// openRunner starts a supervisor in new namespaces. The supervisor hands its listening
// socket out, so the model answers inside them from this process.
func openRunner(ctx context.Context, heeler string, plan mountPlan) (*runner, error) {
	// Many containers allow a network namespace but no fresh /proc.
	for _, plan.Private = range []bool{true, false} {
		c, err := startSupervisor(heeler, plan)
		if err == nil || plan.Etc != "" {
			return c, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return plainRunner(plan)
}

func startSupervisor(heeler string, plan mountPlan) (*runner, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "supervise"), os.NewFile(uintptr(pair[1]), "supervise")
	defer ours.Close()
	var stderr tail
	supervisor := exec.Command(heeler, HelperCommand, "supervise", string(client.Marshal(plan)))
	supervisor.Env, supervisor.ExtraFiles, supervisor.Stderr, supervisor.SysProcAttr = []string{}, []*os.File{theirs}, &stderr, namespaces(plan)
	err = supervisor.Start()
	theirs.Close()
	if err != nil {
		return nil, err
	}
	line, listener, err := receiveListener(ours)
	if err != nil {
		_ = supervisor.Process.Kill()
		_ = supervisor.Wait()
		return nil, fmt.Errorf("cannot set up the namespaces: %w: %s", err, stderr)
	}
	run := func(ctx context.Context, j job) (exit Exit, err error) {
		defer context.AfterFunc(ctx, func() { line.Close() })()
		if err = json.NewEncoder(line).Encode(j); err == nil {
			err = json.NewDecoder(line).Decode(&exit)
		}
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return exit, err
	}
	// The supervisor ends when the line does, so also when this process is killed.
	return &runner{listener: listener, isolated: true, run: run, close: func() {
		listener.Close()
		line.Close()
		_ = supervisor.Wait()
	}}, nil
}

func namespaces(plan mountPlan) *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET, Setsid: true}
	if plan.Private {
		attr.Cloneflags |= unix.CLONE_NEWPID | unix.CLONE_NEWNS
	}
	if uid, gid := os.Geteuid(), os.Getegid(); !mayAdminister() {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}
	}
	return attr
}

// mayAdminister reports whether namespaces can be made without a user namespace.
func mayAdminister() bool {
	const wanted = 1<<unix.CAP_SYS_ADMIN | 1<<unix.CAP_NET_ADMIN
	var caps [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &caps[0])
	return err == nil && caps[0].Effective&wanted == wanted
}

// mapUser makes a process an ordinary user in a user namespace, where it has no
// capabilities but still reaches its files. It is for clients below /root.
func mapUser(attr *syscall.SysProcAttr) bool {
	const ordinary = 1000
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: ordinary, HostID: os.Geteuid(), Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: ordinary, HostID: os.Getegid(), Size: 1}}
	return true
}

func receiveListener(file *os.File) (line *net.UnixConn, listener net.Listener, err error) {
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			conn.Close()
		}
	}()
	line = conn.(*net.UnixConn)
	_ = line.SetReadDeadline(time.Now().Add(30 * time.Second))
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := line.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, nil, err
	}
	_ = line.SetReadDeadline(time.Time{})
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, nil, errors.New("the supervisor sent no socket")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, nil, err
	}
	socket := os.NewFile(uintptr(fds[0]), "model")
	defer socket.Close()
	listener, err = net.FileListener(socket)
	return line, listener, err
}

// supervise is the supervisor: the first process in the namespaces. It runs the jobs
// that come down the line, and its end is that of everything in them.
func supervise(planText string) error {
	var plan mountPlan
	if err := json.Unmarshal([]byte(planText), &plan); err != nil {
		return err
	}
	if plan.Private && os.Getpid() != 1 {
		return errors.New("this command is started by heeler prove")
	}
	// Capabilities belong to a thread, and jobs must start from the one without.
	runtime.LockOSThread()
	unix.CloseOnExec(3)
	line := os.NewFile(3, "supervise")
	if err := errors.Join(mount(plan), raiseLoopback()); err != nil {
		return err
	}
	// Bubblewrap refuses to start with capabilities that it does not expect.
	_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	if err := sendListener(); err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(context.Background())
	jobs := make(chan job)
	go func() {
		defer close(jobs)
		defer hangUp()
		for in := json.NewDecoder(line); ; {
			var j job
			if in.Decode(&j) != nil {
				return
			}
			jobs <- j
		}
	}()
	for j := range jobs {
		_ = json.NewEncoder(line).Encode(execute(ctx, j))
	}
	return nil
}

func mount(plan mountPlan) error {
	if !plan.Private {
		return nil
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("private mounts: %w", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("/proc: %w", err)
	}
	if plan.Etc != "" {
		if err := unix.Mount("overlay", "/etc", "overlay", unix.MS_RDONLY, "lowerdir="+plan.Etc+":/etc"); err != nil {
			return fmt.Errorf("/etc: %w", err)
		}
	}
	if plan.Tmp {
		// Not a bind mount, beside which Codex before 0.169.0 refuses its sandbox.
		return unix.Mount("tmpfs", "/tmp", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=1777")
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}

func sendListener() error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer listener.Close()
	raw, err := listener.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(fd uintptr) { sendErr = unix.Sendmsg(3, []byte{0}, unix.UnixRights(int(fd)), nil, 0) })
	return errors.Join(err, sendErr)
}
