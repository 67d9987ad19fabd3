package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/testutil"
)

// startRsyslog runs an instance of its own with the shipped configuration, pointed at
// scratch homes and a port on loopback, and returns the messages that arrive there.
func startRsyslog(t *testing.T, homes string) <-chan string {
	t.Helper()
	program := fsys.LookPath("rsyslogd", []string{"/usr/sbin", "/sbin"})
	if program == "" {
		testutil.Missing(t, "rsyslog is not installed")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	const file = "integrations/rsyslog.conf"
	work, config := t.TempDir(), sources(t, "^"+file)[file]
	for shipped, ours := range map[string]string{`"/home/`: `"` + homes + "/", `target="logs.example.com" port="514"`: `target="127.0.0.1" port="` + port + `"`} {
		if strings.Count(config, shipped) != 1 {
			t.Fatalf("%s must have %s once", file, shipped)
		}
		config = strings.Replace(config, shipped, ours, 1)
	}
	if err := os.WriteFile(filepath.Join(work, "conf"), fmt.Appendf(nil, "global(workDirectory=%q)\n%s", work, config), 0o600); err != nil {
		t.Fatal(err)
	}
	var said bytes.Buffer
	cmd := exec.Command(program, "-n", "-f", filepath.Join(work, "conf"), "-i", filepath.Join(work, "pid"))
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{}, &said, &said
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		if _ = cmd.Wait(); strings.Contains(said.String(), "error") || t.Failed() {
			t.Errorf("rsyslogd said: %s", &said)
		}
	})
	messages := make(chan string, 1<<16)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			for lines := bufio.NewScanner(conn); lines.Scan(); {
				messages <- lines.Text()
			}
		}
	}()
	return messages
}

func TestRsyslogShipsEveryLine(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts rsyslogd")
	}
	homes := t.TempDir()
	open := func(user string) state.Store {
		return state.Open(filepath.Join(homes, user, ".local/state/heeler"), "/src/"+user)
	}
	log := func(s state.Store, lines int) {
		for range lines {
			e := state.Entry{Time: time.Now(), Verdict: action.Deny, Rule: "git-push", Detail: "git push \"é\"\n" + strings.Repeat("x", 480)}
			if err := s.LogCall(e, state.Call{}); err != nil {
				t.Fatal(err)
			}
		}
	}
	ann, bob := open("ann"), open("bob")
	log(ann, 2)
	messages, arrived := startRsyslog(t, homes), map[string]bool{}
	await := func(total int) {
		for len(arrived) < total {
			select {
			case message := <-messages:
				head, line, _ := strings.Cut(message, "{")
				if arrived["{"+line] = true; !strings.Contains(head, " heeler ") {
					t.Fatalf("got %s", message)
				}
			case <-time.After(time.Minute):
				t.Fatalf("%d of %d lines arrived", len(arrived), total)
			}
		}
	}
	await(2)
	// One log is rotated, and another user's first appears, while rsyslog runs.
	log(ann, 6000)
	log(bob, 3)
	await(6005)
	files, _ := filepath.Glob(filepath.Join(homes, "*/.local/state/heeler/*/log*.jsonl"))
	if len(files) != 3 {
		t.Fatalf("the logs are %v", files)
	}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			if !arrived[strings.TrimSuffix(line, "\n")] {
				t.Fatalf("this did not arrive as it was written: %s", line)
			}
		}
	}
}
