package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"heeler/internal/cli"
	"heeler/internal/policy"
	"heeler/internal/testutil"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md and what else follows from the code")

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
	return sources(t, `^(README|docs/.*)\.md$`)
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
	mention := regexp.MustCompile("(?m)(?:^|`)heeler ([a-z]+)([^`'\n|&>#]*)")
	for name, text := range sources(t, `^(README|docs/.*|internal/content/builtin/.*)\.md$`) {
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
	all := pages(t)
	for _, name := range []string{"README.md", "docs/policy.md", "docs/instructions.md"} {
		for _, text := range blocks(all[name], "toml") {
			if !strings.HasPrefix(text, "version") {
				text = "version = 1\n" + text
			}
			if _, err := policy.Parse(t.TempDir(), []byte(text)); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for name, page := range all {
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := name
			if m[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(name), m[1]))
			}
			_, err := os.Stat(filepath.Join(testutil.Root(), target))
			headings := strings.NewReplacer("`", "", "'", "", ",", "", " ", "-").Replace(strings.ToLower(all[target]))
			if err != nil || m[2] != "" && !strings.Contains(headings, "#-"+m[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", name, m[0])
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

func TestCommandsPageIsCurrent(t *testing.T) {
	const marker = "<!-- The rest is generated: go test ./cmd/heeler -update -->\n"
	page := pages(t)["docs/commands.md"]
	want, _, _ := strings.Cut(page, marker)
	want += marker
	for _, cmd := range cli.Command().Commands() {
		if !cmd.Hidden {
			want += reference(cmd)
		}
	}
	if *update {
		if err := os.WriteFile(filepath.Join(testutil.Root(), "docs", "commands.md"), []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if page != want {
		t.Error("docs/commands.md is out of date; run go test ./cmd/heeler -update")
	}
}

func reference(cmd *cobra.Command) string {
	text := strings.TrimSpace(fmt.Sprintf("## %s\n\n`heeler %s`\n\n%s. %s", cmd.Name(), cmd.Use, cmd.Short, cmd.Long)) + "\n"
	if cmd.HasAvailableLocalFlags() {
		text += "\n| Flag | Does |\n|---|---|\n"
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		if f.Value.Type() == "duration" {
			usage += "; default " + f.DefValue
		}
		text += fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
	})
	return "\n" + text
}
