package content

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	const rule, skill, agent = ".heeler/rules/r.md", ".heeler/skills/s/SKILL.md", ".heeler/agents/a.md"
	front := func(lines string) string { return "---\n" + lines + "\n---\nText\n" }
	secret := func(text string) (string, bool) { return "test token", strings.Contains(text, "TOKEN123") }
	const (
		fatal   = iota // Load fails too
		finding        // only Check does
		warning
	)
	for _, c := range []struct {
		policy     string
		files      tree
		code, want string
		level      int
	}{
		{"", tree{rule: "---\npaths: a\nText"}, CodeFrontMatter, "r.md:1: the front matter is not closed", fatal},
		{"", tree{rule: front("description: d\npaths: [a")}, CodeFrontMatter, "r.md:3: the front matter is not valid YAML", fatal},
		{"", tree{rule: front("just words")}, CodeFrontMatter, "key: value", fatal},
		{"", tree{rule: front("paths: " + strings.Repeat("[", 9000))}, CodeFrontMatter, "too many brackets", fatal},
		{"", tree{rule: front("a: &a [x]\npaths: [[*a, *a]]")}, CodeFrontMatter, "r.md:3:", fatal},
		{"", tree{rule: front("paths: src\npaths: src")}, CodeFrontMatter, `r.md:3: the front matter has "paths" twice`, fatal},
		{"", tree{rule: front("paths: {a: b}")}, CodeFrontMatter, "must be a list", fatal},
		{"", tree{rule: front("globs: src")}, CodeUnknownKey, `r.md:2: unknown key "globs" in the front matter; did you mean "paths"?`, fatal},
		{"", tree{rule: front("owner: me")}, CodeUnknownKey, `"owner"`, warning},
		{"", tree{rule: front("paths: []")}, CodeNeverMatches, "is empty", fatal},
		{"", tree{rule: front("paths: ../x")}, CodeNeverMatches, "leaves the project", fatal},
		{"", tree{rule: front("paths: ~/x")}, CodeNeverMatches, "own files", fatal},
		{"", tree{rule: front("paths: lib/**"), ".heeler/rules/ok.md": front("paths: '**/SRC/**/*.{go,rs}'")}, CodeNeverMatches, "r.md:2:", warning},
		{"", tree{rule: strings.Repeat("é", Limit)}, CodeTooLarge, "r.md: the always-on instructions", fatal},
		{"", tree{rule: front("paths: src") + strings.Repeat("x", Limit)}, CodeTooLarge, "40000", fatal},
		{"", tree{rule: strings.Repeat("x", 1<<20)}, CodeTooLarge, "256 KB", fatal},
		{"", tree{rule: "caf\xe9"}, CodeEncoding, "UTF-8", fatal},
		{"", tree{rule: "\n"}, CodeEmpty, "no text", warning},
		{"", tree{rule: "a\nuse TOKEN123\n"}, CodeSecret, "r.md:2: the text holds a secret (test token)", finding},
		{"[project]\ntest = \"t TOKEN123\"", nil, CodeSecret, "policy.toml: ", finding},
		{"", tree{rule: "a\U000E0041"}, CodeHiddenText, "r.md:1:", warning},
		{"", tree{rule: "<<<<<<< a\n=======\n>>>>>>> b\n"}, CodeConflict, "r.md:1:", warning},
		{"", tree{".heeler/rules/r.mdc": "x"}, CodeIgnored, ".md", warning},
		{"", tree{".heeler/rules/a-b.md": "x", ".heeler/rules/a/b.md": "y"}, CodeDuplicate, `"a-b"`, fatal},
		{"", tree{rule: "-> ../../../out.md", "../out.md": "x"}, CodeOutside, "r.md:", fatal},
		{"", tree{".heeler/rules": "-> ../../out", "../out/r.md": "x"}, CodeOutside, ".heeler/rules:", fatal},
		{"", tree{rule: "-> ../../.git/config", ".git/config": "x"}, CodeOutside, "r.md:", fatal},
		{"", tree{rule: "-> ../../.env", ".env": "A=1"}, CodeSecret, "secret file", fatal},
		{"", tree{rule: "-> gone.md"}, CodeUnreadable, "cannot follow", fatal},
		{"", tree{".heeler/rules/loop": "-> ."}, CodeTooLarge, "link that loops", fatal},
		{"", tree{".heeler/rules": "x"}, CodeUnreadable, "not a folder", fatal},
		{"", tree{skill: "Text"}, CodeFrontMatter, "no description", fatal},
		{"", tree{skill: front("name: other\ndescription: d")}, CodeName, "SKILL.md:2:", fatal},
		{"", tree{skill: front("description: d\nwrites: maybe")}, CodeFrontMatter, "neither true nor false", fatal},
		{"", tree{skill: front("description: d\nallowed-tools: Bash")}, CodeUnknownKey, "only tightens", warning},
		{"", tree{skill: described, ".heeler/skills/s/deploy.key": "x"}, CodeSecret, "deploy.key", fatal},
		{"", tree{".heeler/skills/s/notes.md": "x"}, CodeNoSkillFile, "SKILL.md", fatal},
		{"", tree{".heeler/skills/heeler-plan/SKILL.md": described}, CodeDuplicate, `exclude = ["heeler-plan"] under [skills]`, fatal},
		{"", tree{agent: front("name: ../x\ndescription: d")}, CodeName, "lower-case", fatal},
		{"", tree{agent: front("description: d\nreadOnly: true")}, CodeUnknownKey, `did you mean "readonly"?`, fatal},
		{"", tree{agent: front("name: reviewer\ndescription: d")}, CodeDuplicate, "built-in agent", fatal},
		{"[skills]\nexclude = [\"refactor\"]", nil, CodeUnknownName, `policy.toml:4: [skills] exclude names "refactor", but there is no such skill; did you mean "heeler-refactor"?`, fatal},
	} {
		t.Run(c.code+" "+c.want, func(t *testing.T) {
			p := project(t, c.policy, c.files)
			problems := Check(p, []string{"src/Main.go"}, secret)
			if len(problems) != 1 {
				t.Fatalf("want one problem, got %v", problems)
			}
			got := problems[0]
			if got.Code != c.code || !strings.Contains(got.Error(), c.want) || got.Warning != (c.level == warning) || got.Fix == "" {
				t.Errorf("got %#v", got)
			}
			if strings.Contains(got.Error(), "TOKEN123") {
				t.Errorf("the message quotes the secret: %v", got)
			}
			if _, err := Load(p); (err != nil) != (c.level == fatal) || err != nil && err.Error() != got.Error() {
				t.Errorf("Load: %v", err)
			}
		})
	}
}

func TestALinkInsideTheProjectIsOrdinary(t *testing.T) {
	set := load(t, "", tree{".heeler/rules/style.md": "-> ../../docs/style.md", "docs/style.md": "LINKED\n"})
	if !strings.Contains(set.Instructions, "### style\n\nLINKED\n") {
		t.Error(set.Instructions)
	}
}
