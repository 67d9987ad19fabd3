package main

import (
	"cmp"
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/cli"
	"heeler/internal/policy"
	"heeler/internal/testutil"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the manual, and what else follows from the code")

// sources returns the text of each file in the tree whose path matches.
func sources(t *testing.T, pattern string) map[string]string {
	t.Helper()
	wanted, tree, files := regexp.MustCompile(pattern), os.DirFS(testutil.Root()), map[string]string{}
	err := fs.WalkDir(tree, ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && (path == ".cache" || path == ".git" || path == "dist") {
			return fs.SkipDir
		}
		if err == nil && wanted.MatchString(path) {
			text, _ := fs.ReadFile(tree, path)
			files[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found nothing for %s: %v", pattern, err)
	}
	return files
}

func pages(t *testing.T) map[string]string {
	t.Helper()
	return sources(t, `^(README|CONTRIBUTING|docs/.*)\.md$`)
}

// keepCurrent holds a generated file to its text, or with -update writes it.
func keepCurrent(t *testing.T, name, want string) {
	t.Helper()
	file := filepath.Join(testutil.Root(), name)
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("%s is out of date; run go test ./cmd/heeler -update", name)
	}
}

func blocks(page, language string) []string {
	var all []string
	for _, m := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		all = append(all, m[1])
	}
	return all
}

func exampleRepo(t *testing.T) *testutil.Repo {
	t.Helper()
	return testutil.NewRepo(t, "go.mod", "module shop\n", "go.sum", "", "src/main.go", "", ".gitignore", ".env\n", ".env", "A=decoy\n", ".github/workflows/ci.yml", "")
}

// shell runs a script in the repository, with only plain tools beside heeler.
func shell(t *testing.T, r *testutil.Repo, script string, env ...string) (string, int) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("this needs a Unix shell")
	}
	cmd := r.Command("/bin/bash", "-e", "-c", script)
	cmd.Env = append(append(cmd.Env, "PATH="+filepath.Dir(testutil.Heeler(t))+":"+testutil.Tools()), env...)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// A page's console blocks are one session. "$ " starts a command, "> " continues
// it, and "..." in the output stands for any text.
func TestConsoleExamples(t *testing.T) {
	for name, page := range pages(t) {
		session := strings.Join(blocks(page, "console"), "")
		if session == "" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			r := exampleRepo(t)
			if !strings.Contains(session, "heeler init") {
				r.Must("init", "--yes", "--client", "codex")
			}
			for _, step := range regexp.MustCompile(`(?m)^\$ (.*\n(?:> .*\n)*)((?:[^$].*\n|\n)*)`).FindAllStringSubmatch(session, -1) {
				out, _ := shell(t, r, strings.ReplaceAll(step[1], "\n> ", "\n"))
				want := strings.NewReplacer(`\.\.\.`+"\n", ".*", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(step[2]))
				if !regexp.MustCompile("(?s)^" + want + "$").MatchString(out) {
					t.Errorf("$ %sgot:\n%s\nwant:\n%s", step[1], out, step[2])
				}
			}
		})
	}
}

func TestEveryCommandThatIsMentionedExists(t *testing.T) {
	mention := regexp.MustCompile("(?m)(?:^|`)heeler ([a-z][a-z-]*)([^`'\n|&>#]*)")
	for name, text := range sources(t, `^(README|CONTRIBUTING|docs/.*|internal/content/builtin/.*)\.md$`) {
		for _, m := range mention.FindAllStringSubmatch(text, -1) {
			root := cli.Command()
			root.InitDefaultCompletionCmd()
			cmd, _, err := root.Find([]string{m[1]})
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			cmd.InitDefaultHelpFlag()
			for _, option := range regexp.MustCompile(` --([a-z-]+)`).FindAllStringSubmatch(m[2], -1) {
				if cmd.Flag(option[1]) == nil {
					t.Errorf("%s: %s has no flag --%s", name, m[1], option[1])
				}
			}
		}
	}
}

func TestPolicyExamplesLoad(t *testing.T) {
	for name, page := range pages(t) {
		for _, text := range blocks(page, "toml") {
			if strings.Contains(text, "git+") {
				continue // it loads only after `heeler update`
			}
			if !strings.HasPrefix(text, "version") {
				text = "version = 2\n" + text
			}
			if _, err := policy.Parse(t.TempDir(), []byte(text)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(page string) (names []string) {
	prose := regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(page, "")
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(strings.ToLower(prose), -1) {
		names = append(names, strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(m[1], ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	all, linked := pages(t), map[string]bool{"README.md": true}
	follow := func(from, target, anchor string) {
		if _, err := os.Stat(filepath.Join(testutil.Root(), target)); err != nil || anchor != "" && !slices.Contains(anchors(all[target]), anchor) {
			t.Errorf("%s: %s#%s leads nowhere", from, target, anchor)
		}
	}
	for name, page := range all {
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := path.Join(path.Dir(name), cmp.Or(m[1], path.Base(name)))
			follow(name, target, m[2])
			linked[target] = linked[target] || name == "README.md"
		}
	}
	for name := range all {
		if !linked[name] {
			t.Errorf("the README has no link to %s", name)
		}
	}
	// Messages, generated files and integrations name pages by their path from the root.
	for name, text := range sources(t, `^(action\.yml|(schema|scripts|integrations|tools)/.*|internal/.*\.(go|toml))$`) {
		if strings.Contains(name, "test") {
			continue
		}
		for _, m := range regexp.MustCompile(`(docs/[a-z/-]+\.md)(?:#([a-z-]+))?`).FindAllStringSubmatch(text, -1) {
			if m[1] != "docs/agents.md" && m[1] != "docs/env.md" { // examples of a user's files
				follow(name, m[1], m[2])
			}
		}
	}
}

func TestEveryFindingCodeIsDocumented(t *testing.T) {
	page := pages(t)["docs/findings.md"]
	for name, text := range sources(t, `^internal/.*\.go$`) {
		for _, m := range regexp.MustCompile(`finding\.New\([\w.]+, "([a-z-]+)"`).FindAllStringSubmatch(text, -1) {
			if !strings.Contains(page, "`"+m[1]+"`") {
				t.Errorf("%s: docs/findings.md lacks %s", name, m[1])
			}
		}
	}
}

// The manual must stay short enough to read. Words are counted as wc -w counts them.
func TestTheManualIsShort(t *testing.T) {
	const limit = 27500
	words := 0
	for _, page := range pages(t) {
		words += len(strings.Fields(page))
	}
	if words >= limit {
		t.Errorf("the manual has %d words; keep it under %d", words, limit)
	}
}
