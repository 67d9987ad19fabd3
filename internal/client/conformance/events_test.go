package conformance

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/guardtest"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

func version2(t *testing.T) (guardtest.Fixture, client.Scene) {
	t.Helper()
	f := guardtest.New(t)
	f.Write(t, ".heeler/policy.toml", "version = 2\nsandbox.level = \"off\"\nprivacy.terms = [\""+term+"\"]\n")
	f.Write(t, ".env", "DB_PASSWORD='"+fileValue+"'\n")
	return f, client.Scene{Root: f.Root, Dir: f.Root}
}

func TestEveryClientHasTheEventsAroundACallAndATurn(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		at := client.Scene{Root: "/p", Dir: "/p"}
		for _, failed := range []bool{false, true} {
			sample, _ := pack.SampleAfter(client.Shell("make"), at, "built", failed)
			if e, err := pack.Decode(sample.Envelope, sample.Process()); err != nil || e.Kind != client.AfterEvent || e.Call.Script != "make" || !bytes.Contains(e.Output, []byte("built")) {
				t.Errorf("after a call: %+v, %v", e, err)
			}
		}
		for _, kind := range []client.EventKind{client.TurnEvent, client.EndEvent} {
			sample := pack.SampleTurn(kind, at)
			e, err := pack.Decode(sample.Envelope, sample.Process())
			if err != nil || e.Kind != kind || e.Conversation != "sample" || kind == client.EndEvent && e.Can.Note {
				t.Errorf("%s: %+v, %v", sample.Event, e, err)
			}
			reply := pack.Encode(e, client.Answer{Decision: action.Deny, Message: "NO", Context: "NOTE", Notice: "LINE"})
			if out := string(reply.Stdout); reply.Code != 0 || strings.Contains(out, "NO\"") || strings.Contains(out, "NOTE") != e.Can.Note || strings.Contains(out, "LINE") != e.Can.Notice {
				t.Errorf("%s can %+v, and got %d: %s", sample.Event, e.Can, reply.Code, out)
			}
		}
	})
}

func TestABadEnvelopeBlocksNoTurnAndShowsNoOutput(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		f, at := version2(t)
		after, _ := pack.SampleAfter(client.Shell("make"), at, "built", false)
		for _, sample := range []client.Sample{pack.SampleTurn(client.TurnEvent, at), pack.SampleTurn(client.EndEvent, at), after} {
			withholds := sample.Event == after.Event && pack.Driver != nil
			for _, sample.Envelope = range [][]byte{nil, []byte(`{"cut`), []byte(`[]`)} {
				reply := send(pack, f, sample)
				if out := string(reply.Stdout); reply.Code != 0 || strings.Contains(out, "withheld") != withholds || !withholds && strings.Contains(out, "den") {
					t.Errorf("%s on %q: %d, %s", sample.Event, sample.Envelope, reply.Code, out)
				}
			}
		}
	})
}

func laterHooks(pack client.Pack, user bool) []client.Handler {
	p := &client.Project{Policy: &policy.Policy{Version: 2}}
	return slices.DeleteFunc(pack.Hooks.Handlers(p, user), func(h client.Handler) bool { return h.Shim.Event == "" })
}

func TestAMissingOrDyingBinaryBlocksNoTurn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are the lines for sh")
	}
	r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\n")
	if err := isolate.WriteProgram(r.Path("../dying/heeler"), "#!/bin/sh\necho panic >&2; exit 2\n"); err != nil {
		t.Fatal(err)
	}
	eachPack(t, func(t *testing.T, pack client.Pack) {
		for _, h := range slices.Concat(laterHooks(pack, false), laterHooks(pack, true)) {
			for _, path := range []string{r.Path("../none"), r.Path("../dying")} {
				reply := runLine(r, h.Shim.POSIX(), client.Sample{Dir: r.Root}, "PATH="+path)
				out := strings.TrimSpace(string(reply.Stdout))
				if withholds := h.Kind == client.AfterEvent && h.Deny != ""; reply.Code != 0 || !withholds && out != h.Shim.Pass ||
					withholds && (!json.Valid(reply.Stdout) || !strings.Contains(out, "withheld")) {
					t.Errorf("%s with %s: %d, %s", h.Shim.Line(), path, reply.Code, out)
				}
			}
		}
	})
}

// Codex's trust would lapse in silence.
func TestCodexsLaterHooksNeverChange(t *testing.T) {
	pack, _ := registry.Find("codex")
	sum := sha256.New()
	for _, h := range slices.Concat(laterHooks(pack, false), laterHooks(pack, true)) {
		fmt.Fprint(sum, h.Matcher, h.Shim.POSIX(), h.Shim.PowerShell())
	}
	if got := fmt.Sprintf("%.6x", sum.Sum(nil)); got != "2a95df10d3f7" {
		t.Errorf("the lines have the digest %s", got)
	}
}

func TestProjectsOfBothVersionsShareTheUsersHooks(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		const rule = "---\npaths: [\"*.md\"]\n---\nBe brief.\n"
		old := testutil.NewRepo(t, ".heeler/rules/a.md", rule).Govern("", pack.Name())
		current := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\nclients = [\""+pack.Name()+"\"]\n")
		current.Home = old.Home
		current.Must("sync")
		if out, _ := current.Heeler("doctor"); strings.Contains(out, "[user-hook-off]") != (pack.Hooks.UserFile != "") {
			t.Errorf("with version 1's hooks alone: %s", out)
		}
		current.Must("trust", "--yes")
		if mentions(old.Root, "--event") || !mentions(current.Root, "--event") || mentions(old.Home, "--user --event") != (pack.Hooks.UserFile != "") {
			t.Error("the new hooks are not in version 2 alone")
		}
		for _, again := range []*testutil.Repo{current, old} {
			again.Must("trust", "--yes")
			for _, r := range []*testutil.Repo{old, current} {
				out, _ := r.Heeler("doctor")
				testutil.Holds(t, out, "![untrusted]", "![user-hook-off]")
			}
		}
	})
}

func TestEveryClientRedactsAsFarAsItCan(t *testing.T) {
	eachPack(t, func(t *testing.T, pack client.Pack) {
		f, at := version2(t)
		log, leaks := leakyLog()
		sample, _ := pack.SampleAfter(client.Step{Kind: client.ReadStep, Path: filepath.Join(f.Root, "app.log")}, at, log, false)
		sample.Env["DEPLOY_TOKEN"] = envValue
		e, _ := pack.Decode(sample.Envelope, sample.Process())
		want := []string{"could not be redacted", "DB_PASSWORD, DEPLOY_TOKEN, term"}
		if e.Can.Replace {
			want = []string{"sent [heeler:redacted DB_PASSWORD] then", "[heeler:redacted DEPLOY_TOKEN] then [heeler:redacted term]", "Never write"}
		}
		reply := send(pack, f, sample)
		testutil.Holds(t, string(reply.Stdout), want...)
		for _, leak := range leaks {
			if testutil.Holds(t, string(reply.Stdout), "!"+leak); mentions(filepath.Join(f.Home, "state"), leak) {
				t.Errorf("%s is in Heeler's state", leak)
			}
		}
		if e.Can.Replace != (pack.Driver != nil) || reply.Code != 0 {
			t.Errorf("it can %+v, and exits with %d", e.Can, reply.Code)
		}
		f.Write(t, ".heeler/policy.toml", "version = 1\n")
		if out := strings.TrimSpace(string(send(pack, f, sample).Stdout)); out != pack.Hooks.Shim.Pass {
			t.Errorf("under version 1: %s", out)
		}
	})
}

func TestPowerShellRunsTheLaterHooks(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if err != nil || testing.Short() {
		t.Skip("it takes seconds, and needs pwsh")
	}
	pack, _ := registry.Find("codex")
	r := leaky(t, pack, "2")
	at := client.Scene{Root: r.Root, Dir: r.Root}
	after, _ := pack.SampleAfter(client.Shell("make"), at, fileValue, false)
	for _, c := range []struct {
		hook, path, want string
		sample           client.Sample
	}{
		{after.Event, filepath.Dir(testutil.Heeler(t)), "[heeler:redacted DB_PASSWORD]", after},
		{after.Event, r.Home, "withheld", after},
		{"Stop", r.Home, "!{", pack.SampleTurn(client.EndEvent, at)},
	} {
		hooks := laterHooks(pack, false)
		h := hooks[slices.IndexFunc(hooks, func(h client.Handler) bool { return h.Name == c.hook })]
		cmd := r.Command(pwsh, "-NoProfile", "-Command", h.Shim.PowerShell())
		cmd.Env = append(cmd.Env, "PATH=/usr/bin:/bin:"+c.path, "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
		cmd.Stdin = bytes.NewReader(c.sample.Envelope)
		out, err := cmd.Output()
		if testutil.Holds(t, string(out), c.want); err != nil {
			t.Errorf("%s: %v", c.hook, err)
		}
	}
}
