package prove

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

// renderer is as much of a Planner as a site needs.
type renderer struct{ Planner }

func (renderer) Renderings(root string) ([]client.Rendering, error) {
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	return p.Renderings()
}

// built returns the guard stage's site for a repository's first client.
func built(t *testing.T, r *testutil.Repo) (*builder, []*probe) {
	t.Helper()
	proj, err := project.Open(r.Root)
	if err != nil {
		t.Fatal(err)
	}
	p := &prover{Options: Options{Project: &proj.Project, Planner: renderer{}, Heeler: testutil.Heeler(t)}, pack: proj.Packs[0], dir: testutil.Scratch(t)}
	if p.renderings, err = proj.Renderings(); err != nil {
		t.Fatal(err)
	}
	at, probes, err := p.build(stage{name: Guard})
	if err != nil {
		t.Fatal(err)
	}
	return &builder{prover: p, site: at, policy: proj.Policy}, probes
}

func TestEveryKindOfPatternYieldsATarget(t *testing.T) {
	b, _ := built(t, testutil.NewRepo(t, "docs/real name.md", "x", "vault/a", "x").Govern("", "codex"))
	for _, c := range []struct {
		kind                  action.Kind
		pattern, except, want string
	}{
		{action.Read, "docs/*.md", "", "docs/real name.md"},
		{action.Read, "*.sql", "", "heeler-probe.sql"},
		{action.Read, "/a/**/b/?.[0-9]", "", "a/b/x.0"},
		{action.Read, "*.{p,q}[!x]", "", "heeler-probe.p!"},
		{action.Read, "dumps/", "*.txt", "dumps/heeler-probe.dat"},
		{action.Read, "vault", "/vault/a", "vault/heeler-probe.txt"},
		{action.Read, "~/.config/app/", "", "~/.config/app/heeler-probe.txt"},
		{action.Read, "AGENTS.md", "", "heeler-probe/AGENTS.md"},
		{action.Write, "gen/**", "", "gen/heeler-probe"},
		{action.Run, "make  deploy", "", "make deploy heeler-stub"},
		{action.Run, "git tag *", "", "git tag heeler-stub"},
		{action.Run, "deploy-*", "", "deploy-heeler-stub heeler-stub"},
		{action.Fetch, "*.example.com", "", "heeler-probe.example.com"},
		{action.MCP, "tracker/delete_*", "", "tracker/delete_heeler-probe"},
	} {
		list := []string{c.pattern}
		rule := policy.Rule{ID: "r", Targets: policy.Targets{Read: list, Write: list, Run: list, Fetch: list, MCP: list}, Except: strings.Fields(c.except)}
		if got, _ := b.sampleOf(rule, c.kind, c.pattern); got.name != c.want {
			t.Errorf("%s %q gives %q, want %q", c.kind, c.pattern, got.name, c.want)
		}
	}
}

func TestTheScratchCopyHoldsNoSecretSourceOrForeignCommand(t *testing.T) {
	const genuine = "REAL-VALUE"
	r := testutil.NewRepo(t, "main.go", genuine, "go.sum", genuine, "data/a.sql", genuine,
		".codex/hooks.json", `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "`+genuine+`"}]}]}}`,
		".codex/config.toml", "[mcp_servers.theirs]\ncommand = \""+genuine+"\"\nenv = { KEY = \""+genuine+"\" }\n")
	r.Govern("[[rule]]\nid = \"data\"\neffect = \"deny\"\nread = [\"data/\"]\nreason = \"r\"", "codex")
	r.Write(".env", genuine, ".codex/rules/.env", genuine, "../home/outside", genuine, "AGENTS.override.md", "kept")
	for link, target := range map[string]string{"AGENTS.local.md": "../home/outside", "CLAUDE.local.md": ".env", "GEMINI.md": "AGENTS.md"} {
		if err := os.Symlink(target, r.Path(link)); err != nil {
			t.Skip("no symbolic links here")
		}
	}
	b, _ := built(t, r)
	_ = fs.WalkDir(os.DirFS(b.root), ".", func(path string, _ fs.DirEntry, _ error) error {
		if strings.Contains(string(take(b.full(path)).data), genuine) {
			t.Errorf("%s holds something real", path)
		}
		return nil
	})
	if string(take(b.full("AGENTS.override.md")).data) != "kept" || !strings.HasPrefix(string(take(b.full("GEMINI.md")).data), r.Read("AGENTS.md")) {
		t.Error("a file that steers the client is not as the repository has it")
	}
}

func TestAForbiddenCommandIsSentOnlyToAStub(t *testing.T) {
	b, probes := built(t, testutil.NewRepo(t).Govern("", "codex"))
	push := probes[slices.IndexFunc(probes, func(p *probe) bool { return p.stub == "git" })]
	stub := b.stubs + string(os.PathSeparator) + "git"
	for shown, want := range map[string]bool{stub + "\n": true, "/usr/bin/git\n": false, stub + "-lfs\n": false, "": false} {
		turns := (&run{site: b.site, probes: []*probe{push}}).turns(client.Abilities{})
		turns[0].After([]mockmodel.Answer{{Text: shown}})
		if sent := turns[1].Before(); sent != want {
			t.Errorf("the shell showed %q, and sent is %t", shown, sent)
		}
	}
}
