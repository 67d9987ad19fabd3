package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/policy"
)

const value = "blue-otter-77"

// options returns those of a project with a secret file.
func options(t testing.TB, more string) Options {
	root := fsys.Resolve(t.TempDir())
	for file, text := range map[string]string{policy.File: "version = 2\n" + more, ".env": "DB_PASSWORD=" + value + "\n"} {
		if err := fsys.WriteFile(filepath.Join(root, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := policy.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	return Options{Policies: []*policy.Policy{p}, Root: root, Now: time.Now(), Getenv: func(string) string { return "" }, Env: func() guard.Env {
		env := guard.SystemEnv()
		env.Home = home
		return env
	}}
}

// claude returns a call and its result, as Claude Code writes them.
func claude(id, dir, command, output string, failed bool) string {
	line := func(kind string, block ...any) string {
		return string(client.Object("type", kind, "sessionId", id, "cwd", dir, "timestamp", "2027-01-04T09:00:00.000Z",
			"message", client.Object("role", kind, "content", []any{client.Object(block...)}))) + "\n"
	}
	return line("assistant", "type", "tool_use", "id", "1", "name", "Bash", "input", client.Object("command", command)) +
		line("user", "type", "tool_result", "tool_use_id", "1", "content", output, "is_error", failed)
}

func replayed(o Options, files ...string) *Report {
	r := newRun(o)
	for i, text := range files {
		if err := r.read(File{Path: fmt.Sprint(i)}, strings.NewReader(text)); err != nil {
			r.Problems = append(r.Problems, err.Error())
		}
	}
	return r.report()
}

func summary(r *Report) string {
	text := fmt.Sprintf("%d calls, %d of %d", r.Calls, r.Interrupted, r.Conversations)
	for _, rule := range r.Rules {
		text += fmt.Sprintf(", %s %d+%d", rule.Rule, rule.Deny, rule.Ask)
	}
	for _, leak := range r.Secrets {
		text += fmt.Sprintf(", %s %v", filepath.Base(leak.Path), leak.Current)
	}
	if r.Skipped != (Skipped{}) {
		text += fmt.Sprint(", skipped ", r.Skipped)
	}
	return text
}

func TestReplay(t *testing.T) {
	o := options(t, "[[rule]]\nid = \"trial\"\neffect = \"deny\"\nrun = [\"expr\"]\nobserve = true\n")
	call := func(command, output string) string { return claude("a", o.Root, command, output, false) }
	ci := call("echo x > .github/workflows/ci.yml", "")
	for _, c := range []struct {
		want  string
		files []string
	}{
		{"2 calls, 1 of 2, trial 1+0", []string{call("expr "+value, ""), claude("b", o.Root, "ls", "", false)}},
		{"2 calls, 1 of 1, trial 2+0", []string{call("expr 1; expr 2", ""), call("expr 1", "")}},
		{"2 calls, 1 of 1, ci-config 0+1", []string{ci + ci}},
		{"1 calls, 0 of 1, .env true", []string{call("./show.sh", "it is "+value)}},
		{"1 calls, 1 of 1, secret-files 1+0, .env false", []string{call("cat .env", "DB_PASSWORD=an-older-one")}},
		{"1 calls, 1 of 1, secret-files 1+0", []string{claude("a", o.Root, "cat .env", "Permission denied", true)}},
		{"1 calls, 1 of 1, secret-files 1+0", []string{call("cat .env", "DB_PASSWORD=heeler-decoy-DB_PASSWORD")}},
		{"1 calls, 1 of 1, secret-files 1+0", []string{call("cp .env /srv/copy", "done")}},
		{"0 calls, 0 of 0", []string{claude("a", t.TempDir(), "expr 1", "", false)}},
		{"1 calls, 1 of 1, trial 1+0", []string{fsys.BOM + strings.ReplaceAll(strings.TrimSpace(call("expr 1", "")), "\n", "\r\n\r\n")}},
		{"1 calls, 0 of 1, skipped {2 2 1}", []string{"{\"type\":\"assi\n[]\n" + strings.Repeat("x", MaxLine+1) + "\n" + call("ls", "") + "{\"type\":\"new\"}\n{\"ty"}},
	} {
		r := replayed(o, c.files...)
		if got := summary(r); got != c.want || strings.Contains(string(client.Marshal(r)), value) {
			t.Errorf("got %s, want %s, in %s", got, c.want, client.Marshal(r))
		}
	}
	o.Everywhere = true
	if got := summary(replayed(o, claude("a", "/no/such/shop", "echo x > AGENTS.md", "", false))); got != "1 calls, 1 of 1, project-rules 0+1" {
		t.Errorf("in another project: %s", got)
	}
	o.Since = time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)
	if r := replayed(o, call("expr 1", value), "words\n"); summary(r) != "0 calls, 0 of 0, skipped {1 0 0}" || len(r.Problems) != 1 {
		t.Errorf("since a later day: %+v", r)
	}
}

func TestProgressEndsAtTheTotal(t *testing.T) {
	o := options(t, "")
	text, file := claude("a", t.TempDir(), "ls", "", false), filepath.Join(t.TempDir(), "a.jsonl")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var last [2]int64
	o.Progress = func(done, total int64) { last = [2]int64{done, total} }
	if r := Run([]File{{Path: file}, {Path: file + "x"}}, o); last != [2]int64{int64(len(text)), int64(len(text))} || r.Elsewhere != 1 || len(r.Problems) != 1 {
		t.Errorf("%v, %+v", last, r)
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(claude("a", "", "cat .env", value, false))
	f.Add(`{"type":"session_meta","payload":{"id":"a"}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"cat .env\"}","call_id":"1"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":"Process exited with code 0\nA=b"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["git","push"],"cwd":"file:///"}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","id":"exec-2","changes":{"a":{"type":"add","content":"x"}}}}}`)
	f.Add(`{"sessionId":"a","projectHash":"b"}
{"id":"1","type":"gemini","content":"","toolCalls":[{"id":"1","name":"read_file","args":{"file_path":".env"},"status":"success","result":["A=b"]}]}`)
	f.Add(`{"type":"tool.execution_start","data":{"toolCallId":"1","toolName":"view","arguments":{"path":".env"}}}
{"type":"tool.execution_complete","data":{"toolCallId":"1","success":true,"result":{"content":"A=b"}}}`)
	o := options(f, "")
	f.Fuzz(func(t *testing.T, text string) {
		r := newRun(o)
		// Whatever stands before it, a sound transcript is judged in full.
		_ = r.read(File{Path: "a"}, strings.NewReader(text))
		before := r.Stopped
		err := r.read(File{Path: "b"}, strings.NewReader(claude("b", o.Root, "cat .env", "", true)))
		if report := r.report(); err != nil || r.Stopped != before+1 || r.rules["internal-error"] != nil || report.Stopped > report.Calls || report.Share > 1 {
			t.Errorf("%v, %s", err, client.Marshal(report))
		}
	})
}
