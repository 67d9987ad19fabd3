package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/testutil"
)

func TestCmdRunsKirosHook(t *testing.T) {
	kiro, _ := registry.Find("kiro")
	sh := shell{command: func(r *testutil.Repo, line, path string) *exec.Cmd {
		system := filepath.Join(os.Getenv("SystemRoot"), "system32")
		cmd := r.Command(filepath.Join(system, "cmd.exe"))
		// As Node starts a shell.
		cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
		cmd.Env = append(cmd.Env, "PATHEXT=.COM;.EXE;.BAT;.CMD", "PATH="+path+";"+testutil.Tools()+";"+system)
		return cmd
	}}
	control := sh.command(testutil.NewRepo(t), "(heeler nonsense && exit 0) & exit 2", filepath.Dir(testutil.Heeler(t)))
	sh.unconditional = control.Run() == nil
	tryLine(t, kiro, false, sh)
	tryLine(t, kiro, true, sh)
}
