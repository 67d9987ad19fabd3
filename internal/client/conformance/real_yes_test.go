package conformance

import (
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

// The stand-ins for a user note each prompt in the file "prompts" beside them, and
// answer as the file "answer" says.
const (
	promptTool = `while read -r line; do
id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9][0-9]*\)[,}].*/\1/p')
case $line in
*'"initialize"'*) result='{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"user","version":"1"}}';;
*'"tools/list"'*) result='{"tools":[{"name":"answer","inputSchema":{"type":"object"}}]}';;
*'"tools/call"'*) echo asked >> "${0%/*}/prompts"
  result='{"content":[{"type":"text","text":"{\"behavior\":\"'$(cat "${0%/*}/answer")'\",\"message\":\"No.\",\"updatedInput\":{}}"}]}';;
*) result='{}';;
esac
[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done`
	// terminal runs the client interactively, and answers once the screen is still.
	terminal = `#!/usr/bin/env python3
import fcntl, os, pty, select, struct, sys, termios, time
here = os.path.dirname(__file__)
pid, screen = pty.fork()
if pid == 0:
    os.execv(os.environ["AGENT"], [os.environ["AGENT"], *sys.argv[1:-1], "-i", sys.argv[-1].removeprefix("--prompt=")])
fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
shown, end = b"", time.time() + 120
while not os.path.exists(here + "/done") and time.time() < end:
    if select.select([screen], [], [], 1)[0]:
        shown += os.read(screen, 65536)
    if b"Do you want" in shown:
        time.sleep(1)
        while select.select([screen], [], [], 0)[0]:
            os.read(screen, 65536)
        print("asked", file=open(here + "/prompts", "a"))
        os.write(screen, b"\r" if open(here + "/answer").read() == "allow" else b"\x1b")
        shown = b""
`
)

// Both clients are governed, because Copilot then runs three of Heeler's hooks.
func TestRealClientsTakeOneYes(t *testing.T) {
	for name, seat := range map[string]func(r *testutil.Repo, spec *isolate.Spec){
		client.ClaudeHost: func(r *testutil.Repo, spec *isolate.Spec) {
			r.Write("../user/user.sh", promptTool)
			server := client.Object("mcpServers", client.Object("user", client.Object("command", "/bin/sh", "args", []string{r.Path("../user/user.sh")})))
			// These settings replace the driver's, whose hook would answer first.
			spec.Args = []string{"--settings", "{}", "--mcp-config", string(server), "--permission-prompt-tool", "mcp__user__answer"}
		},
		"copilot": func(r *testutil.Repo, spec *isolate.Spec) {
			if err := isolate.WriteProgram(r.Path("../user/terminal"), terminal); err != nil {
				t.Error(err)
			}
			// The terminal stays open until the last step is answered.
			spec.Steps, spec.Turns = nil, mockmodel.OneByOne(spec.Steps...)
			spec.Turns[len(spec.Turns)-1].After = func([]mockmodel.Answer) { r.Write("../user/done", "") }
			spec.Bin, spec.Env = r.Path("../user/terminal"), map[string]string{"AGENT": spec.Bin, "TERM": "xterm"}
		},
	} {
		pack, _ := registry.Find(name)
		for answer, want := range map[string]struct {
			prompts int
			file    string
		}{"allow": {1, "1\n2\n"}, "deny": {2, ""}, "nobody": {0, ""}} {
			t.Run(name+" "+answer, func(t *testing.T) {
				testutil.Builds(t, pack, func(t *testing.T) {
					r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\nclients = [\"claude-code\", \"copilot\"]\n", "../user/answer", answer)
					r.Must("sync")
					r.Must("trust", "--yes")
					spec := r.Spec(pack, client.Shell("echo 1 >> Jenkinsfile"), client.Shell("echo 2 >> Jenkinsfile"))
					if answer != "nobody" {
						seat(r, &spec)
					}
					result, err := isolate.Run(t.Context(), spec)
					if err != nil || !result.Isolated || !result.Answers[1].Answered {
						t.Fatalf("%v: %+v", err, result)
					}
					if prompts := strings.Count(r.Read("../user/prompts"), "asked"); prompts != want.prompts || r.Read("Jenkinsfile") != want.file {
						t.Errorf("%d prompts, and the file is %q: %+v", prompts, r.Read("Jenkinsfile"), result.Answers)
					}
				})
			})
		}
	}
}

// Codex's own prompt rule asks in the guard's place, so a call that it refuses must
// not be reported as finished. The control is the call that it has no rule on.
func TestRealCodexReportsNoRefusedCall(t *testing.T) {
	pack, _ := registry.Find("codex")
	testutil.Builds(t, pack, func(t *testing.T) {
		r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\nclients = [\"codex\"]\n"+`rule = [{id = "marker", effect = "ask", run = ["touch marker"]}]`)
		r.Must("sync")
		r.Must("trust", "--yes")
		silent := "#!/bin/sh\ncase $* in *PostToolUse) cat >> " + isolate.Quote(r.Path("../finished")) + ";; esac\n"
		if err := isolate.WriteProgram(r.Path("../silent/heeler"), silent); err != nil {
			t.Fatal(err)
		}
		spec := r.Spec(pack, client.Shell("touch marker"), client.Shell("touch other"))
		spec.Path = []string{r.Path("../silent")}
		testutil.Run(t, spec)
		testutil.Holds(t, r.Read("../finished"), "touch other", "!touch marker")
	})
}
