package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"heeler/internal/testutil"
)

// layers are the rows of the list in CONTRIBUTING.md, from the top. A package belongs to
// the row of its first folder.
var layers = [][]string{
	{"testutil"}, {"cli"}, {"project"}, {"prove"}, {"guard"}, {"client"},
	{"policy", "content"}, {"action", "match", "secret", "finding"}, {"fsys", "git", "settings", "version"},
}

func layer(pkg string) int {
	top, _, _ := strings.Cut(pkg, "/")
	return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, top) })
}

func TestImportsPointOneWay(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...")
	list.Dir = testutil.Root()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	oneClient := regexp.MustCompile(`^client/(codex|claudecode|copilot|cursor|devin|gemini|kiro|opencode)$`)
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], "heeler/internal/")
		if layer(pkg) < 0 {
			t.Errorf("%s is in no row of the package tree", pkg)
		}
		for _, path := range words[1:] {
			imported, ours := strings.CutPrefix(path, "heeler/internal/")
			switch {
			case ours && layer(imported) < layer(pkg):
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			case ours && oneClient.MatchString(imported) && pkg != "client/registry":
				t.Errorf("%s imports %s; only the registry names a client", pkg, imported)
			case oneClient.MatchString(pkg) && slices.Contains([]string{"os", "os/exec", "time", "net"}, path):
				t.Errorf("%s imports %s; files and the environment reach a client as arguments", pkg, path)
			}
		}
	}
}
