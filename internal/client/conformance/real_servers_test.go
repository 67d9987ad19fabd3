package conformance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/settings"
	"heeler/internal/testutil"
)

// serverFiles holds, for each client, a file of the project's and one of the user's
// with the key of their MCP servers.
var serverFiles = map[string][3]string{
	"claude-code": {".mcp.json", "../home/.claude/.claude.json", "mcpServers"},
	"codex":       {".codex/config.toml", "../home/.codex/config.toml", "mcp_servers"},
	"gemini":      {".gemini/settings.json", "../home/.gemini/settings.json", "mcpServers"},
	"copilot":     {".mcp.json", "../home/.copilot/mcp-config.json", "mcpServers"},
	"opencode":    {"opencode.json", "../home/.config/opencode/opencode.json", "mcp"},
}

// serving is a project with four stub servers, of which each leaves a file as it starts.
type serving struct {
	*testutil.Repo
	pack client.Pack
}

func (s serving) line(t *testing.T, mark string) []string {
	return []string{"/bin/sh", "-c", `: > "$0"; exec "$1" ` + isolate.HelperCommand + " mcp ping", filepath.Join(s.Home, "started-"+mark), testutil.Heeler(t)}
}

func newServing(t *testing.T, pack client.Pack, pinned bool, more ...settings.Field) serving {
	s, files := serving{testutil.NewRepo(t), pack}, serverFiles[pack.Name()]
	for name, file := range map[string]string{"pinned": files[0], "changed": files[0], "unlisted": files[0], "personal": files[1]} {
		server := client.CommandAndArgs(s.line(t, name), more...)
		if pack.Driver.Server != nil {
			server = slices.DeleteFunc(pack.Driver.Server(s.line(t, name)), func(f settings.Field) bool { return f.Name == "required" })
		}
		if err := isolate.Apply(&client.Setup{Project: s.Root, Home: s.Home}, []client.Edit{client.Set(s.Path(file), server, files[2], name)}); err != nil {
			t.Fatal(err)
		}
	}
	text := "version = 2\nclients = [\"" + pack.Name() + "\"]\nminimal = true\n"
	for name, mark := range map[string]string{"pinned": "pinned", "changed": "before"} {
		if pinned {
			text += "[[mcp.server]]\nname = \"" + name + "\"\ncommand = \"/bin/sh\"\nargs = " + settings.JSON(settings.Strings(s.line(t, mark)[1:]...)) + "\n"
		}
	}
	s.Write(".heeler/policy.toml", text)
	s.Must("sync")
	s.Commit()
	s.Must("trust", "--yes")
	return s
}

// started runs the client, and names the servers that it started.
func (s serving) started(t *testing.T, etc string) string {
	driver := *s.pack.Driver
	driver.Args = slices.DeleteFunc(slices.Clone(driver.Args), func(arg string) bool { return arg == "--strict-mcp-config" })
	spec := s.Spec(s.pack, client.Shell("sleep 2"))
	spec.Driver, spec.Etc = &driver, etc
	testutil.Run(t, spec)
	return strings.Join(slices.DeleteFunc([]string{"pinned", "changed", "unlisted", "personal"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(s.Home, "started-"+name))
		return err != nil
	}), " ")
}

func TestRealClientsStartOnlyPinnedServers(t *testing.T) {
	const all = "pinned changed unlisted personal"
	want := map[string]string{"claude-code": "pinned", "opencode": "pinned", "gemini": "pinned personal", "copilot": "pinned personal", "codex": all}
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		expect := func(what, got, want string) {
			if got != want {
				t.Errorf("%s: started %q, want %q", what, got, want)
			}
		}
		expect("the control", newServing(t, pack, false).started(t, ""), all)
		expect("under pins", newServing(t, pack, true).started(t, ""), want[pack.Name()])
		switch pack.Name() {
		case "gemini":
			expect("where the project waives the prompts", newServing(t, pack, true, client.Table("trust", true)...).started(t, ""), "pinned")
		case "codex":
			s, etc := newServing(t, pack, true), testutil.Scratch(t)
			text, _ := s.Command(testutil.Heeler(t), "export", "codex").Output()
			if err := isolate.WriteFile(filepath.Join(etc, "codex", "requirements.toml"), string(text)); err != nil {
				t.Fatal(err)
			}
			expect("under the managed file", s.started(t, etc), "pinned")
		}
	})
}

// This is why the pins do not simply become Gemini's mcp.allowed.
func TestRealGeminiRunsAnAllowedServerUnasked(t *testing.T) {
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		if pack.Name() != "gemini" {
			t.Skip("only Gemini has this setting")
		}
		for _, text := range []string{`{}`, `{"mcp": {"allowed": ["stub"]}}`} {
			r, driver := testutil.NewRepo(t, ".gemini/settings.json", text).Govern("", "gemini"), *pack.Driver
			driver.Adjust, driver.Admit = nil, nil // nobody answers a prompt
			spec := r.Spec(pack, client.Step{Kind: client.MCPStep, Server: "stub", Tool: "ping", Input: client.Object()})
			spec.Driver, spec.Servers, spec.Tools = &driver, []string{"stub"}, []string{"ping"}
			if ran := testutil.Run(t, spec).Saw(isolate.Ran); ran != (text != `{}`) {
				t.Errorf("with %s the tool ran: %t", text, ran)
			}
		}
	})
}

func TestRealProofsShowThePins(t *testing.T) {
	eachRealClient(t, func(t *testing.T, pack client.Pack) {
		if pack.Manifest().Promises["X1"].Rating != client.Enforced {
			t.Skip("it is not claimed")
		}
		r := testutil.NewRepo(t, ".heeler/policy.toml", "version = 2\nclients = [\""+pack.Name()+"\"]\nminimal = true\n[[mcp.server]]\nname = \"docs\"\ncommand = \"docs-server\"\n")
		r.Must("sync")
		r.Commit()
		out := r.Must("prove", pack.Name(), "--repo-only", "--bin", testutil.Client(t, pack, ""), "--format", "json")
		_, row, _ := strings.Cut(out, `"id": "X1"`)
		row, _, _ = strings.Cut(row, `"id": "X2"`)
		testutil.Holds(t, row, `"rating": "enforced"`, `"evidence": "measured"`, "an MCP server that is not pinned stays out", "its twin reached the model")
	})
}
