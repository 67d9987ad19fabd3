package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/testutil"
)

// linters returns a PATH with actionlint and ShellCheck. Without the second, the first passes any script.
func linters(t *testing.T) string {
	t.Helper()
	path := filepath.Join(testutil.Root(), ".cache", "actionlint", "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	for _, name := range []string{"actionlint", "shellcheck"} {
		if fsys.LookPath(name, filepath.SplitList(path)) == "" {
			testutil.Missing(t, name+" is not installed; see .ci/run")
		}
	}
	return "PATH=" + path
}

func indented(text string) string {
	return regexp.MustCompile(`(?m)^`).ReplaceAllString(text, "      ")
}

// actionlint reads workflows. One uses the action as the manual does, and one holds its steps.
func TestTheActionPassesActionlint(t *testing.T) {
	path, action := linters(t), sources(t, `^action\.yml$`)["action.yml"]
	const job = "\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n"
	_, steps, _ := strings.Cut(action, "  steps:\n")
	var declared struct{ Inputs map[string]struct{} }
	decodeYAML(t, "action.yml", &declared)
	own := "on:\n  workflow_call:\n    inputs:"
	for name := range declared.Inputs {
		own += "\n      " + name + ": {type: string}"
	}
	own += job + steps
	uses := regexp.MustCompile(`uses: your-org/heeler@\S+`)
	var caller string
	for _, block := range blocks(pages(t)["docs/rollout.md"], "yaml") {
		if uses.MatchString(block) {
			caller = "on: pull_request" + job + indented(uses.ReplaceAllString(block, "uses: ./"))
		}
	}
	r := testutil.NewRepo(t, "action.yml", action, ".github/workflows/caller.yml", caller, ".github/workflows/own.yml", own)
	if out, code := shell(t, r, "actionlint", path); code != 0 {
		t.Errorf("exit %d\n%s", code, out)
	}

	// It does read the action's inputs and its script.
	r.Write(".github/workflows/caller.yml", strings.Replace(caller, "against:", "agaisnt:", 1), //nolint:misspell // the fault to be found
		".github/workflows/own.yml", strings.Replace(own, `"$SARIF_FILE"`, "$SARIF_FILE", 1))
	out, _ := shell(t, r, "actionlint", path)
	testutil.Holds(t, out, "is not defined in action", "SC2086")
}

func TestShippedScriptsPassShellCheck(t *testing.T) {
	path, files := linters(t), sources(t, `^(integrations/install-locked\.sh|tools/release/launcher)$`)
	var gitlab struct{ Heeler struct{ Script []string } }
	decodeYAML(t, "integrations/gitlab-ci.yml", &gitlab)
	launcher, _, _ := strings.Cut(files["tools/release/launcher"], "\n*/")
	r := testutil.NewRepo(t, "install-locked.sh", files["integrations/install-locked.sh"], "launcher.sh", launcher, "gitlab.sh", strings.Join(gitlab.Heeler.Script, "\n"))
	if out, code := shell(t, r, "shellcheck --shell sh *.sh", path); code != 0 {
		t.Errorf("exit %d\n%s", code, out)
	}
}
