package family_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard"
	"heeler/internal/guard/family"
	"heeler/internal/guard/guardtest"
	"heeler/internal/policy"
)

// bench is the real guard, with the default policy, in the fixture repository.
type bench struct {
	guardtest.Fixture
	guard.Guard
}

func newBench(t *testing.T, policyText string) *bench {
	t.Helper()
	b := &bench{Fixture: guardtest.New(t)}
	b.Env = guard.Env{Home: b.Home, Temp: []string{"/tmp", "/var/tmp"}}
	b.Git(t, "remote", "add", "origin", "git@github.com:example/app.git")
	for name, content := range map[string]string{
		"db/reset.sql":   "\ufeff-- Start again.\r\nDROP TABLE IF EXISTS orders;\r\nCREATE TABLE orders (id int);\r\n",
		"db/forward.sql": "DROP TRIGGER IF EXISTS t ON a;\nCREATE FUNCTION f() RETURNS trigger AS $$ BEGIN PERFORM 1; DELETE FROM a; END $$;\nCREATE TRIGGER t;\n",
		"Makefile":       "wipe:\n\tdropdb shop\ninstall:\n\tsudo cp app /usr/bin\n",
		"package.json": `{"scripts": {"db:fresh": "prisma migrate reset --force", "db:migrate": "prisma migrate deploy",
			"build": "tsc", "release": "npm run build && npm publish"}}`,
	} {
		b.Write(t, name, content)
	}
	var err error
	if b.Policy, err = policy.Parse(b.Root, []byte("clients = [\"codex\"]\n"+policyText)); err != nil {
		t.Fatal(err)
	}
	return b
}

// judge returns the verdict on an example, in the form that Row describes.
func (b *bench) judge(example string) action.Verdict {
	call := action.Call{Dir: b.Root, Script: example, Dialect: action.POSIX}
	switch kind, rest, _ := strings.Cut(example, "> "); kind {
	case "ps":
		call.Script, call.Dialect = rest, action.PowerShell
	case "cmd":
		call.Script, call.Dialect = rest, action.Cmd
	case "write":
		call.Script, call.Effects = "", []action.Effect{{Kind: action.Write, Path: filepath.ToSlash(rest)}}
	case "mcp":
		name, input, _ := strings.Cut(rest, " ")
		server, tool, _ := strings.Cut(name, "/")
		call.Script, call.Args = "", client.Args([]byte(input))
		call.Effects = []action.Effect{{Kind: action.MCP, Server: server, Tool: tool}}
	}
	return b.Judge(call, guard.Effects(call, b.Env))
}

func causes(v action.Verdict) string {
	var texts []string
	for _, stop := range v.Stops {
		texts = append(texts, stop.Rule+": "+stop.Cause)
	}
	return "[" + strings.Join(texts, "; ") + "]"
}

func TestRowsOwnExamples(t *testing.T) {
	b := newBench(t, "version = 2\n[network]\nallow = [\"example.com\", \"*.example.com\", \"github.com\"]\n")
	for _, f := range family.All() {
		for _, row := range f.Rows {
			if len(row.Stops) == 0 || len(row.Passes) == 0 || row.Does == "" {
				t.Errorf("%s: the row for %v%v lacks examples, or what it does", f.Name, row.Run, row.Tool)
			}
			b.checkRow(t, f.Name, row)
		}
	}
}

func (b *bench) checkRow(t *testing.T, name string, row family.Row) {
	t.Helper()
	passes := slices.Concat(row.Passes, suggested(row.Instead))
	for i, example := range row.Stops {
		v := b.judge(example)
		at := slices.IndexFunc(v.Stops, func(s action.Stop) bool { return strings.Contains(s.Cause, " would "+row.Does) })
		if at < 0 {
			t.Errorf("%s: %s\nwant a stop that would %s, got %s", name, example, row.Does, causes(v))
		} else if form := v.Stops[at].Suggested; form != "" {
			passes = append(passes, form)
		} else if i == 0 && row.Add+row.Drop != "" {
			t.Errorf("%s: %s\nwant a suggested form", name, example)
		}
	}
	for _, example := range passes {
		if v := b.judge(example); len(v.Stops) > 0 {
			t.Errorf("%s: %s\nwant a pass, got %s", name, example, causes(v))
		}
	}
}

func suggested(advice string) (commands []string) {
	for _, quoted := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(advice, -1) {
		commands = append(commands, quoted[1])
	}
	return commands
}
