package conformance

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

// Nothing but the file and the variable that hold them gives these away.
const (
	fileValue = "plum/Tr33+" + "harbour&9Lantern"
	envValue  = "q7Vx2Lm9" + "Rt4Kp8Zw"
	term      = "Project Falcon"
)

func leakyLog() (log string, leaks []string) {
	leaks = []string{fileValue, url.QueryEscape(fileValue), base64.StdEncoding.EncodeToString([]byte(fileValue)), envValue, term}
	return "started\nsent " + strings.Join(leaks, " then ") + "\nstopped\n", leaks
}

// leaky returns a project whose log holds secrets. Confinement is off, so that its
// filter hides nothing from the hook.
func leaky(t *testing.T, pack client.Pack, version string) *testutil.Repo {
	t.Helper()
	log, _ := leakyLog()
	tables := client.If(version == "2", "[privacy]", `terms = ["`+term+`"]`)
	r := testutil.NewRepo(t, ".gitignore", ".env\n", ".env", "DB_PASSWORD='"+fileValue+"'\n", "app.log", log, "notes/old.txt", log,
		".heeler/policy.toml", "version = "+version+"\nclients = [\""+pack.Name()+"\"]\n[sandbox]\nlevel = \"off\"\n"+strings.Join(tables, "\n"))
	r.Must("sync")
	r.Commit()
	r.Must("trust", "--yes")
	return r
}

func eachRealClient(t *testing.T, test func(t *testing.T, pack client.Pack)) {
	t.Helper()
	for _, pack := range registry.All() {
		if pack.Driver != nil {
			t.Run(pack.Name(), func(t *testing.T) { testutil.Builds(t, pack, func(t *testing.T) { test(t, pack) }) })
		}
	}
}

func TestRealClientsRedactALog(t *testing.T) {
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		// Version 1 is the control.
		for _, version := range []string{"2", "1"} {
			r := leaky(t, pack, version)
			steps := []client.Step{client.Shell("cat app.log"), {Kind: client.MCPStep, Server: "stub", Tool: isolate.ReadTool, Input: client.Object("path", r.Path("app.log"))}}
			steps = append(steps, client.If(pack.Name() != client.ClaudeHost, client.Shell("cat app.log; exit 3"))...)
			steps = append(steps, client.If(!pack.Driver.ReadsImages, client.Step{Kind: client.ReadStep, Path: "app.log"}, client.Step{Kind: client.SearchStep, Path: "notes", Text: "sent"})...)
			reads := len(steps)
			steps = append(steps, client.Step{Kind: client.EditStep, Path: "app.log", Old: "stopped", Text: "edited"}, client.Shell("echo '[heeler:redacted DB_PASSWORD]' > copy.txt"))
			spec := r.Spec(pack, steps...)
			spec.Servers, spec.Env = []string{"stub"}, map[string]string{"DEPLOY_TOKEN": envValue}
			result := testutil.Run(t, spec)

			log, leaks := leakyLog()
			for _, leak := range leaks {
				if result.Saw(leak) != (version == "1") {
					t.Errorf("under version %s the model saw %s: %t", version, leak, result.Saw(leak))
				}
			}
			for i, answer := range result.Answers[:reads] {
				if want := map[string]string{"1": "sent " + fileValue, "2": "sent [heeler:redacted DB_PASSWORD] then"}[version]; strings.Count(answer.Text, want) != 1 {
					t.Errorf("under version %s, want %q once in step %d:\n%s", version, want, i, answer.Text)
				}
			}
			if r.Read("app.log") != strings.Replace(log, "stopped", "edited", 1) || (r.Read("copy.txt") == "") != (version == "2") {
				t.Errorf("under version %s the log is %q, and the mark's file %q", version, r.Read("app.log"), r.Read("copy.txt"))
			}
		}
	})
}

// Claude Code lets no hook replace what a failed command printed.
func TestRealClaudeCodeStopsAtASecretInAFailedCommand(t *testing.T) {
	pack, _ := registry.Find(client.ClaudeHost)
	testutil.Builds(t, pack, func(t *testing.T) {
		for _, version := range []string{"2", "1"} {
			result, err := isolate.Run(t.Context(), leaky(t, pack, version).Spec(pack, client.Shell("echo plain; exit 1"), client.Shell("cat app.log; exit 3")))
			if err != nil {
				t.Fatal(err)
			}
			if !result.Answers[1].Sent || result.Saw(fileValue) != (version == "1") {
				t.Errorf("under version %s: %+v\n%s", version, result.Answers, result.Stdout)
			}
		}
	})
}

// A heeler that dies at every new event still lets the turn start and end, once.
func TestRealClientsWithholdWhatCannotBeRedacted(t *testing.T) {
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		r := leaky(t, pack, "2")
		dying := "#!/bin/sh\ncase $* in *--event*) echo \"$*\" >> " + isolate.Quote(r.Path("../events")) + "; kill -9 $$;; esac\nexec " + isolate.Quote(testutil.Heeler(t)) + ` "$@"`
		if err := isolate.WriteProgram(r.Path("../dying/heeler"), dying); err != nil {
			t.Fatal(err)
		}
		spec := r.Spec(pack, client.Shell("cat app.log; touch ran"))
		spec.Path = []string{r.Path("../dying")}
		result, err := isolate.Run(t.Context(), spec)
		if err != nil {
			t.Fatal(err)
		}
		if _, ran := r.Snapshot()["ran"]; !ran || result.Saw(fileValue) || result.TimedOut {
			t.Errorf("ran %t, leaked %t: %+v\n%s", ran, result.Saw(fileValue), result.Answers, result.Stdout+result.Stderr)
		}
		// Claude Code can keep the output back only by ending the run.
		if pack.Name() != client.ClaudeHost && (!result.Finished || !result.Saw("its output is withheld")) {
			t.Errorf("the model was not told, or the turn did not end: %+v", result.Answers)
		}
		if end := pack.SampleTurn(client.EndEvent, client.Scene{}).Event; strings.Count(r.Read("../events"), "--event "+end+"\n") > 2 {
			t.Errorf("the turn ended again and again:\n%s", r.Read("../events"))
		}
	})
}
