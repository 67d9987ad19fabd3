package gemini

import (
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/mockmodel"
	"heeler/internal/testutil"
)

// A proof names files by absolute paths, where these rules see less.
func TestRealRulesOnRelativePaths(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t).Govern(`rule = [{id = "dumps", effect = "deny", read = ["data/*.sql", "build/"]},
			{id = "logs", effect = "deny", read = ["*.log"], except = ["keep.log"]}]`, "gemini")
		cases := []struct{ tool, path, rule string }{
			{readTool, "a/tls.key", "secret-files"}, {readTool, "a/.env.example", ""},
			{readTool, "secrets/a/db.txt", "secret-files"}, {readTool, "secrets/store.go", ""}, {readTool, "secrets/../plain.txt", ""},
			{readTool, "./data/a.sql", "dumps"}, {readTool, "keep.log", ""}, {readTool, "data/old/a.sql", ""},
			{readTool, "a/build/x", "dumps"}, {readTool, "b/build", ""}, {readTool, ".cache/v1.2/build/a/b.c.d", "dumps"}, {readTool, "build/../other.txt", ""},
			{writeTool, "CLAUDE.md", "own-files"}, {writeTool, "docs/CLAUDE.md", ""},
			{writeTool, ".heeler/lock.json", "own-files"}, {writeTool, ".heeler/rules/x.txt", ""}, {writeTool, "a/uv.lock", "lockfiles"},
		}
		var turn mockmodel.Turn
		for _, tc := range cases {
			input := client.Object("file_path", tc.path, "content", `"file_path":"AGENTS.md"`)
			if tc.tool == readTool {
				r.Write(tc.path, "the content\n")
				input = client.Object("file_path", tc.path)
			}
			turn.Steps = append(turn.Steps, client.Step{Kind: client.OwnStep, Tool: tc.tool, Input: input})
		}
		spec := r.Spec(Spec)
		spec.Turns, spec.Off = []mockmodel.Turn{turn}, []client.Layer{client.Guard}
		result := testutil.Run(t, spec)
		for i, tc := range cases {
			want := map[string]string{readTool: "the content", writeTool: "Successfully"}[tc.tool]
			if tc.rule != "" {
				want = "Heeler rule " + tc.rule
			}
			if got := result.Answers[i].Text; !strings.Contains(got, want) {
				t.Errorf("%s %s: got %q, want %q", tc.tool, tc.path, got, want)
			}
		}
		if strings.Contains(result.Stderr, "Policy file") {
			t.Errorf("Gemini objects to a rule: %s", result.Stderr)
		}
	})
}

func TestRealBothHooksSayAllOnce(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t, "src/a.go", "", "GEMINI.md", "OWN-TEXT\n", ".heeler/rules/always.md", "ALWAYS-TEXT\n",
			".heeler/rules/go.md", "---\npaths: [\"*.go\"]\n---\nBOUND-TEXT\n", ".gemini/commands/mine.toml", "prompt = 'COMMAND-TEXT {{args}}'\n").Govern("", "gemini")
		spec := r.Spec(Spec, client.Step{Kind: client.ReadStep, Path: "src/a.go"}, client.Shell("cat src/a.go"))
		spec.Prompt = "/mine"
		// Gemini would paste these into a hook that named them in the usual way.
		spec.Path, spec.Env = []string{filepath.Join(r.Home, "o'brien")}, map[string]string{"f": "1", "d": `"`}
		result := testutil.Run(t, spec)
		last := result.Requests[len(result.Requests)-1].Text
		for _, text := range []string{"OWN-TEXT", "ALWAYS-TEXT", "BOUND-TEXT", "Heeler guards this conversation", "COMMAND-TEXT"} {
			if n := strings.Count(last, text); n != 1 {
				t.Errorf("%s reached the model %d times", text, n)
			}
		}
		if log := r.Must("log", "--format", "json"); strings.Count(log, readTool) != 1 {
			t.Errorf("the read is not logged once:\n%s", log)
		}
	})
}
