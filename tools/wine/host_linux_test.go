package wine

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"heeler/tools/wine/bridge"
)

// likeWindows is what Git for Windows finds out about a disk when it makes a repository.
var likeWindows = []string{"-c", "core.fileMode=false", "-c", "core.ignoreCase=true", "-c", "core.symlinks=false"}

// serve answers the stand-ins in dir until the test ends.
func (p *prefix) serve(t *testing.T, dir string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	key := rand.Text()
	must(t, os.WriteFile(filepath.Join(dir, bridge.AddressFile), []byte(listener.Addr().String()+" "+key), 0o600))
	// The installer's default.
	must(t, os.WriteFile(filepath.Join(p.dir, "gitconfig"), []byte("[core]\nautocrlf = true\nsafecrlf = false\n"), 0o600))
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.answer(conn, key)
		}
	}()
}

func (p *prefix) answer(conn net.Conn, key string) {
	defer conn.Close()
	in, out := gob.NewDecoder(conn), bridge.NewSender(conn)
	var r bridge.Request
	if in.Decode(&r) != nil || r.Key != key || r.Program != "git" && r.Program != "sh" {
		return
	}
	cmd := p.hostCommand(r)
	var folders bytes.Buffer
	if cmd.Stdout, cmd.Stderr = out.Writer(bridge.Out), out.Writer(bridge.Err); slices.Contains(r.Args, "rev-parse") || slices.Contains(r.Args, "worktree") {
		cmd.Stdout = &folders
	}
	stdin, _ := cmd.StdinPipe()
	relayed := make(chan struct{})
	go func() {
		defer close(relayed)
		_, _ = bridge.Receive(in, map[bridge.Stream]io.Writer{bridge.In: stdin})
		_ = stdin.Close()
	}()
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(cmd.Stderr, err)
	}
	_ = out.Send(bridge.Frame{Stream: bridge.Out, Data: bytes.ReplaceAll(folders.Bytes(), []byte(p.drive("c")), []byte("C:"))})
	_ = out.Send(bridge.Frame{Stream: bridge.End, Code: cmd.ProcessState.ExitCode()})
	// To close with input unread would reset the connection, and lose the output.
	<-relayed
}

func (p *prefix) hostCommand(r bridge.Request) *exec.Cmd {
	var args []string
	if r.Program == "git" {
		args = slices.Clone(likeWindows)
	}
	for _, arg := range r.Args {
		args = append(args, p.toHost(arg))
	}
	cmd := exec.Command(r.Program, args...)
	cmd.Dir, cmd.Env = p.toHost(r.Dir), []string{"PATH=/usr/bin:/bin", "GIT_CONFIG_SYSTEM=" + filepath.Join(p.dir, "gitconfig")}
	vars := map[string]string{}
	for _, variable := range r.Env {
		name, value, _ := strings.Cut(variable, "=")
		if vars[name] = p.toHost(value); strings.HasPrefix(name, "GIT_") || name == "XDG_CONFIG_HOME" {
			cmd.Env = append(cmd.Env, name+"="+vars[name])
		}
	}
	cmd.Env = append(cmd.Env, "HOME="+cmp.Or(vars["HOME"], vars["USERPROFILE"], p.dir))
	return cmd
}

var (
	wholePath = regexp.MustCompile(`^([\w.-]+=|:\(literal\)|file://)?/?([CDScds]):[\\/](.*)$`)
	inScript  = regexp.MustCompile(`\bC:/`)
	null      = regexp.MustCompile(`(^|=)NUL$`)
)

// toHost respells the Windows paths in an argument.
func (p *prefix) toHost(text string) string {
	found := wholePath.FindStringSubmatch(text)
	if found == nil {
		return inScript.ReplaceAllLiteralString(null.ReplaceAllString(text, "$1/dev/null"), p.drive("c")+"/")
	}
	path := p.drive(strings.ToLower(found[2]))
	for name := range strings.FieldsFuncSeq(found[3], func(r rune) bool { return r == '/' || r == '\\' }) {
		path = filepath.Join(path, asOnDisk(path, name))
	}
	return found[1] + path
}

// asOnDisk returns a name in the case that it has in dir.
func asOnDisk(dir, name string) string {
	if _, err := os.Lstat(filepath.Join(dir, name)); err != nil {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) {
				return entry.Name()
			}
		}
	}
	return name
}
