package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"heeler/internal/action"
	"heeler/internal/cli"
	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/testutil"
)

// The parts of a page between these markers are written from the code.
var generatedPart = regexp.MustCompile(`(?s)<!-- generated: (\w+) -->\n.*?<!-- end -->`)

func TestGeneratedPartsAreCurrent(t *testing.T) {
	generators := map[string]func(t *testing.T, page string) string{
		"commands": commandReference, "keys": keyReference, "skills": skillReference, "client": clientReference,
	}
	for name, page := range pages(t) {
		if parts := generatedPart.FindAllStringSubmatch(page, -1); parts != nil {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				for _, part := range parts {
					text := generators[part[1]](t, name)
					page = strings.Replace(page, part[0], fmt.Sprintf("<!-- generated: %s -->\n%s\n<!-- end -->", part[1], strings.TrimSpace(text)), 1)
				}
				keepCurrent(t, name, page)
			})
		}
	}
}

func commandReference(*testing.T, string) string {
	var text strings.Builder
	for _, cmd := range cli.Command().Commands() {
		if cmd.Hidden {
			continue
		}
		fmt.Fprintf(&text, "\n## %s\n\n%s\n", cmd.Name(), strings.TrimSpace(fmt.Sprintf("`heeler %s`: %s. %s", cmd.Use, cmd.Short, cmd.Long)))
		if cmd.HasAvailableLocalFlags() {
			text.WriteString("\n")
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			if f.Value.Type() == "duration" {
				usage += "; default " + f.DefValue
			}
			if !f.Hidden {
				fmt.Fprintf(&text, "- `%s`: %s\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
			}
		})
	}
	return text.String()
}

// keyReference leaves out the arrays of tables, which the manual explains by example.
func keyReference(t *testing.T, _ string) string {
	var rows func(prefix string, table schemaNode) string
	rows = func(prefix string, table schemaNode) (text string) {
		for _, name := range table.keys() {
			switch key := table.Properties[name]; {
			case key.Properties != nil:
				text += rows(name+".", key)
			case key.Items == nil || key.Items.Properties == nil:
				text += fmt.Sprintf("| `%s%s` | %s", prefix, name, key.Description)
				if key.Default != nil {
					text += fmt.Sprintf(" Default: `%s`.", key.Default)
				}
				text += " |\n"
			}
		}
		return text
	}
	return "| Key | Meaning |\n|---|---|\n" + rows("", policySchema(t))
}

func skillReference(t *testing.T, _ string) string {
	var reading, writing []string
	for _, skill := range testutil.Project(t, "").Content.Skills {
		if skill.Writes {
			writing = append(writing, skill.Name)
		} else {
			reading = append(reading, skill.Name)
		}
	}
	return fmt.Sprintf("The built-in skills that only read are %s.\nThose that write are %s.", quoted(reading), quoted(writing))
}

// clientReference names the files that init and trust really write for the page's client.
func clientReference(t *testing.T, page string) string {
	pack, err := registry.Find(strings.TrimSuffix(path.Base(page), ".md"))
	if err != nil {
		t.Fatal(err)
	}
	facts := pack.Manifest()
	evidence := "**It has never been run**, because it needs an account. What follows rests on " + strings.TrimSuffix(facts.Ratings.Source, ".")
	if facts.Newest != "" {
		evidence = "It was measured on Linux, with " + strings.Join(slices.Compact([]string{facts.Oldest, facts.Newest}), " to ")
	}
	r := exampleRepo(t)
	r.Must("init", "--yes", "--client", pack.Name())
	var lock struct{ Entries []struct{ Path string } }
	var trust struct {
		Clients []struct{ Changes []struct{ Path string } }
	}
	decodeJSON(t, r.Read(project.LockFile), &lock)
	decodeJSON(t, r.Must("trust", "--yes", "--format", "json"), &trust)
	var generated, trusted, hooks []string
	for _, entry := range lock.Entries {
		if !strings.HasPrefix(entry.Path, policy.Dir) {
			generated = append(generated, project.Area(entry.Path))
		}
	}
	for _, change := range trust.Clients[0].Changes {
		trusted = append(trusted, "~"+filepath.ToSlash(strings.TrimPrefix(change.Path, r.Home)))
	}
	for _, event := range pack.Hooks.Events {
		if event.In != 0 && pack.Hooks.Define != nil { // a plugin's events have names of Heeler's own
			hooks = append(hooks, event.Name)
		}
	}
	text := fmt.Sprintf("The policy calls this client `%s`. %s.\n\n- `sync` writes to %s.\n- `trust` writes to %s.\n", pack.Name(), evidence, quoted(generated), quoted(trusted))
	if hooks != nil {
		text += "- Heeler hooks " + quoted(hooks) + "."
	}
	return text
}

func decodeJSON(t *testing.T, text string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
}

// quoted lists names as code, sorted and each once.
func quoted(names []string) string {
	return "`" + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "`, `") + "`"
}

func TestEveryBuiltInRuleIsDocumentedWithItsEffect(t *testing.T) {
	p, err := policy.Parse(t.TempDir(), []byte("version = 2\nnetwork.allow = []\nmcp.allow = []\n"))
	if err != nil {
		t.Fatal(err)
	}
	// A rule may have several parts, of which the first gives the effect.
	stated := map[string]string{}
	for _, rule := range slices.Backward(p.Rules) {
		stated[rule.ID] = "**`" + rule.ID + "`" + map[bool]string{true: " ★"}[rule.Core] + map[action.Decision]string{action.Ask: " asks**", action.Deny: " denies**"}[rule.Effect]
	}
	page := pages(t)["docs/rules.md"]
	for _, want := range slices.Sorted(maps.Values(stated)) {
		if !strings.Contains(page, want) {
			t.Errorf("docs/rules.md lacks %s", want)
		}
	}
}
