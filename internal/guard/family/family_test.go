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
		call.Script, call.Tool = "", "mcp__"+strings.Replace(name, "/", "__", 1)
		client.UnknownTool(&call, []byte(input))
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
	b := newBench(t, "version = 1\n")
	for _, f := range family.All() {
		b.Policy.Rules = append(b.Policy.Rules, policy.Rule{ID: f.Name, Effect: action.Ask, Predicate: "family:" + f.Name})
		for _, row := range f.Rows {
			if len(row.Stops) == 0 || len(row.Passes) == 0 || row.Does == "" {
				t.Errorf("%s: the row for %v%v lacks examples, or what it does", f.Name, row.Run, row.Tool)
			}
			for _, example := range row.Stops {
				if v := b.judge(example); !slices.ContainsFunc(v.Stops, func(s action.Stop) bool { return strings.HasSuffix(s.Cause, row.Does) }) {
					t.Errorf("%s: %s\nwant a stop that would %s, got %s", f.Name, example, row.Does, causes(v))
				}
			}
			for _, example := range slices.Concat(row.Passes, suggested(row.Instead)) {
				if v := b.judge(example); len(v.Stops) > 0 {
					t.Errorf("%s: %s\nwant a pass, got %s", f.Name, example, causes(v))
				}
			}
		}
	}
}

func suggested(advice string) (commands []string) {
	for _, quoted := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(advice, -1) {
		commands = append(commands, quoted[1])
	}
	return commands
}
