package project_test

import (
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/hook"
	"heeler/internal/guard/inforce"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/secret/secrettest"
	"heeler/internal/testutil"
)

// An exception lets its call through, and leaves the neighbouring one stopped.
func TestExceptionsAreNarrow(t *testing.T) {
	const text = "\uFEFF# Ours.\r\nversion = 2\r\nclients = [\"codex\"]\r\npresets = [\"go\"]\r\n[sandbox]\r\nlevel = \"off\"\r\n[undo]\r\nenabled = false\r\n" +
		"[network]\r\nallow = []\r\n[mcp]\r\nallow = []\r\n[[rule]]\r\nid = \"data\"\r\neffect = \"deny\"\r\nread = [\"data/\"] # Customers.\r\nwrite = [\"data/\"]"
	r := testutil.NewRepo(t, ".gitignore", ".env\n", ".env", "DB_PASSWORD=blue-otter-77\n", "api/.env", "A=b\n", "data/a [1]*.csv", "x", "data/a 1x.csv", "x", "go.sum", "", "api/go.sum", "")
	t.Setenv("HOME", r.Home)
	pack, _ := registry.Find("claude-code")
	process := testutil.Process(r.Root, "HOME="+r.Home, "USERPROFILE="+r.Home, "HEELER_STATE_DIR="+r.Home+"/state")
	decide := func(step client.Step) action.Decision {
		sample, _ := pack.Sample(step, client.Scene{Root: r.Root, Dir: r.Root})
		h := hook.Hook{Codec: pack, Process: process, Now: time.Now(), Deadline: time.Minute}
		return pack.Hear(h.Run(strings.NewReader(string(sample.Envelope))))
	}
	sh, token := client.Shell, secrettest.Fill("ghp_{36}", 1)
	write := func(path, text string) client.Step {
		return client.Step{Kind: client.WriteStep, Path: r.Path(path), Text: text}
	}
	mcp := func(tool string) client.Step {
		return client.Step{Kind: client.MCPStep, Server: "tracker", Tool: tool, Input: client.Object()}
	}
	for _, c := range [][2]client.Step{
		{sh("cat .env"), sh("cat api/.env")},
		{sh("cd data && cat 'a [1]*.csv'"), sh("cat 'data/a 1x.csv'")},
		{sh("cat data/b"), sh("rm data/b")},
		{sh("cat ~/.aws/credentials"), sh("cat ~/.ssh/id_rsa")},
		{write("go.sum", "x"), write("api/go.sum", "x")},
		{write("fixture.txt", token), write("other.txt", token)},
		{sh("git -C . push --force origin main"), sh("git push --force origin release")},
		{sh("kubectl delete pod web -n staging"), sh("kubectl delete pod web -n prod")},
		{sh("npm publish --tag next --otp=blue-otter-77"), sh("npm publish")},
		{sh("terraform destroy -target=a; cat .env"), sh("terraform destroy")},
		{{Kind: client.FetchStep, URL: "https://docs.example.com/a"}, {Kind: client.FetchStep, URL: "https://example.com/a"}},
		{mcp("create"), mcp("delete")},
	} {
		if r.Write(policy.File, text); decide(c[0]) == action.Pass {
			t.Errorf("%+v is not stopped", c[0])
			continue
		}
		in := inforce.At(r.Root, process.Getenv)
		stop, _ := in.Store().LastStop()
		x, err := project.Except(in, stop, false, time.Now())
		if err == nil {
			_, err = x.Sign("Why.", "Sam", policy.DateOf(time.Now().AddDate(0, 0, 2)))
		}
		if err != nil || x.Write() != nil {
			t.Errorf("%+v: %v", c[0], err)
			continue
		}
		added, kept := strings.CutPrefix(r.Read(policy.File), text)
		// The state goes, and with it the watch that would put the policy back.
		process = testutil.Process(r.Root, "HOME="+r.Home, "USERPROFILE="+r.Home, "HEELER_STATE_DIR="+t.TempDir())
		if other, same := decide(c[1]), decide(c[0]); !kept || same != action.Pass || other == action.Pass ||
			strings.Contains(added, "otter") || strings.Count(added, "\n") != strings.Count(added, "\r\n") {
			t.Errorf("%+v is now %s, and its neighbour %s, by:%s", c[0], same, other, added)
		}
		process = testutil.Process(r.Root, "HOME="+r.Home, "USERPROFILE="+r.Home, "HEELER_STATE_DIR="+t.TempDir())
	}
}
