package conformance

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

func TestDriversKeepTextAsText(t *testing.T) {
	const awkward = "$url $text \"quoted\" \\ \n</end>"
	for _, pack := range registry.All() {
		if pack.Driver == nil {
			continue
		}
		setup := isolate.NewSetup(t.TempDir(), t.TempDir(), "heeler", nil)
		setup.Prompt, setup.URL, setup.Servers = awkward, "http://127.0.0.1:1", []string{"docs"}
		launch, err := pack.Driver.Launch(setup)
		if err != nil || !strings.HasSuffix(launch.Args[len(launch.Args)-1], awkward) {
			t.Errorf("%s starts with %q: %v", pack.Name(), launch.Args, err)
		}
		testutil.Holds(t, string(client.Marshal(launch)), setup.URL, "docs")
		for _, kind := range []client.StepKind{client.ShellStep, client.WriteStep, client.EditStep, client.SpawnStep} {
			call, _ := pack.Driver.Calls.Call(client.Step{Kind: kind, Command: awkward, Old: "old", Text: awkward})
			if !json.Valid(call.Input) || !strings.Contains(string(call.Input), `$url $text \"quoted\"`) {
				t.Errorf("%s: a step of the kind %s becomes %s", pack.Name(), kind, call.Input)
			}
		}
	}
}

func TestDisarmingLeavesNoProgramOfTheProjects(t *testing.T) {
	const hooks, servers = `{"hooks": {"Pre": [{"command": "./theirs"}]}}`, `{"mcpServers": {"a": {"command": "./theirs"}}}`
	r := testutil.NewRepo(t,
		".claude/settings.json", hooks, "sub/.claude/settings.local.json", `{"apiKeyHelper": "./theirs", "env": {"BASH_ENV": "./theirs"}}`, ".mcp.json", servers,
		".codex/hooks.json", hooks, ".codex/config.toml", "[mcp_servers.a]\ncommand = './theirs'\n", ".codex/agents/a/b.toml", "js_repl_node_path = './theirs'\n",
		"linked/settings.json", servers, "linked/.env", "A=./theirs", "sub/.gemini/agents/a.md", "---\nmcp_servers: ./theirs\n---\n",
		".github/hooks/a.json", `{"hooks": "./theirs"`, ".github/mcp.json", `{"a": {"command": "./theirs"}}`, ".github/agents/a.md", "---\nhooks: ./theirs\n---\n",
		"opencode.jsonc", `{"plugin": ["./theirs"], "mcp": {"a": {"command": ["./theirs"]}}}`, ".opencode/plugins/a.js", "./theirs",
		".github/agents/plain.md", "---\nname: kept\n---\n")
	if err := os.Symlink("linked", r.Path(".gemini")); err != nil {
		t.Skip(err)
	}
	setup := isolate.NewSetup(r.Root, r.Home, "heeler", nil)
	for _, pack := range registry.All() {
		if pack.Driver != nil {
			if err := isolate.Apply(setup, pack.Driver.Disarm(setup)); err != nil {
				t.Fatal(err)
			}
		}
	}
	for path, text := range r.Snapshot() {
		if strings.Contains(text, "theirs") {
			t.Errorf("%s still holds %s", path, text)
		}
	}
	testutil.Holds(t, r.Read(".github/agents/plain.md"), "kept")
}
