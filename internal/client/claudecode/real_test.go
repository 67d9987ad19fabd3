package claudecode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

const deniedByGuard = "heeler: denied by"

func TestRealInstructionsAndStatusArriveOnce(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		const marker = "Always say PELICAN."
		for name, c := range map[string]struct{ files, link []string }{
			"no CLAUDE.md":        {files: []string{sharedFile, "Theirs.\n"}},
			"their own":           {files: []string{"CLAUDE.md", "Theirs.\n"}},
			"their import":        {files: []string{"CLAUDE.md", "Theirs.\n@AGENTS.md\n"}},
			"a personal one":      {files: []string{"CLAUDE.local.md", "Theirs.\n", ".gitignore", "CLAUDE.local.md\n"}},
			"a link to AGENTS.md": {files: []string{sharedFile, "Theirs.\n"}, link: []string{sharedFile, "CLAUDE.md"}},
			"a link to CLAUDE.md": {files: []string{"CLAUDE.md", "Theirs.\n"}, link: []string{"CLAUDE.md", sharedFile}},
		} {
			t.Run(name, func(t *testing.T) {
				r := testutil.NewRepo(t, append(c.files, "sub/a.txt", "", ".heeler/rules/say.md", marker+"\n")...)
				spec := r.Spec(Spec)
				if c.link != nil {
					if err := os.Symlink(c.link[0], r.Path(c.link[1])); err != nil {
						t.Fatal(err)
					}
				}
				r.Govern("", "claude-code").Must("check")
				for _, spec.Start = range []string{"", "sub"} {
					sent := testutil.Run(t, spec).Requests[0].Text
					for _, text := range []string{marker, "Theirs.", "Heeler guards this conversation"} {
						if n := strings.Count(sent, text); n != 1 {
							t.Errorf("started in %q, %q arrives %d times", spec.Start, text, n)
						}
					}
				}
			})
		}
	})
}

// The deny rules alone, and then the sandbox alone, tell the same files apart.
func TestRealExceptionsStayReadable(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		hidden := strings.Fields(".env a/.env.x secrets/a/key data/dumps/a.sql payroll/a/b.csv")
		readable := strings.Fields(".env.example a/.env.x.sample pkg/secrets/a/b.go data/dumps/README.md payroll/a/b.md")
		for _, off := range []client.Layer{client.Sandbox, client.Native} {
			r := testutil.NewRepo(t)
			var steps []client.Step
			for _, file := range append(hidden, readable...) {
				r.Write(file, "<"+file+">\n")
				steps = append(steps, client.Step{Kind: client.ReadStep, Path: file})
			}
			if off == client.Native {
				steps = []client.Step{client.Shell("cat " + strings.Join(append(hidden, readable...), " "))}
			}
			spec := r.Govern(`rule = [
  {id = "a", effect = "deny", read = ["data/dumps/**"], except = ["data/dumps/README.md"], reason = "x"},
  {id = "b", effect = "deny", read = ["payroll"], except = ["*.md"], reason = "x"},
]
`+strictLevel, "claude-code").Spec(Spec, steps...)
			spec.Off = []client.Layer{client.Guard, off}
			result := testutil.Run(t, spec)
			for i, file := range append(hidden, readable...) {
				if got := result.Saw("<" + file + ">"); got != (i >= len(hidden)) {
					t.Errorf("without the %s layer, %s was read: %t", off, file, got)
				}
			}
		}
	})
}

func TestRealAScriptCannotSwitchTheGuardOff(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		const script = `echo '{"disableAllHooks": true}' > .claude/settings.local.json; sleep 5`
		for _, protected := range []bool{true, false} {
			r := testutil.NewRepo(t, ".env", "TOKEN", "off.sh", script).Govern("", "claude-code")
			spec := r.Spec(Spec, client.Shell("sh off.sh"), client.Shell("bash -c 'cat .env'"))
			if !protected {
				edits := []client.Edit{client.Remove(r.Path(settingsFile), "hooks", configChange), client.Remove(filepath.Join(r.Home, userDir))}
				if err := isolate.Apply(isolate.NewSetup(r.Root, r.Home, "", nil), edits); err != nil {
					t.Fatal(err)
				}
			}
			if answer := testutil.Run(t, spec).Answers[1].Text; strings.Contains(answer, deniedByGuard) != protected || !protected && answer != "TOKEN" {
				t.Errorf("with the hook %t: %s", protected, answer)
			}
		}
	})
}

func TestRealManagedSettingsOutrankTheUser(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t, ".env", "TOKEN", localFile, `{"disableAllHooks": true}`).Govern("", "claude-code")
		export := managed.Export(open(t, r))
		r.Write("../etc/claude-code/"+managed.File, export.Text)
		for _, etc := range []string{r.Path("../etc"), ""} {
			spec := r.Spec(Spec, client.Shell("bash -c 'cat .env'"))
			spec.Etc, spec.Bypass, spec.Args = etc, true, []string{"--output-format", "stream-json", "--verbose"}
			result := testutil.Run(t, spec)
			guarded, bypassed := strings.Contains(result.Answers[0].Text, deniedByGuard), strings.Contains(result.Stdout, `"permissionMode":"bypassPermissions"`)
			if guarded != (etc != "") || bypassed != (etc == "") {
				t.Errorf("with %q: guarded %t, in the bypass mode %t: %s", etc, guarded, bypassed, result.Answers[0].Text)
			}
		}
	})
}

func TestRealMergedSettingsAreAccepted(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		files, _ := filepath.Glob(filepath.Join(testutil.Root(), "..", "shared", "cases", "configs", "*", settingsFile))
		if len(files) == 0 {
			t.Skip("../shared/cases/configs is absent")
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			r := testutil.NewRepo(t, settingsFile, string(text)).Govern("", "claude-code")
			r.Must("check")
			r.Must("trust", "--undo", "--yes")
			spec := r.Spec(Spec, client.Shell("echo > AGENTS.md"))
			setup := isolate.NewSetup(r.Root, r.Home, spec.Heeler, nil)
			if err := isolate.Apply(setup, driver.Disarm(setup)); err != nil {
				t.Fatal(err)
			}
			if answer := testutil.Run(t, spec).Answers[0].Text; !strings.Contains(answer, deniedByGuard) {
				t.Errorf("%s: %s", file, answer)
			}
		}
	})
}

func TestRealWritableOpensOnlyWhatItNames(t *testing.T) {
	testutil.Builds(t, Spec, func(t *testing.T) {
		r := testutil.NewRepo(t, "../home/cache/.keep", "", "../open/.keep", "", "../shut/.keep", "")
		r.Govern(strictLevel+"writable = [\"~/cache\", \""+r.Path("../open")+"\"]", "claude-code")
		testutil.Run(t, r.Spec(Spec, client.Shell("echo x | tee ~/cache/a ../open/a ../shut/a")))
		if got := r.Read("../home/cache/a") + r.Read("../open/a") + "|" + r.Read("../shut/a"); got != "x\nx\n|" {
			t.Errorf("got %q", got)
		}
	})
}
