package testutil_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/prove/isolate"
	"heeler/internal/testutil"
)

func installScript(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testutil.Root(), "scripts", "install-clients"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBothEndsOfEachMeasuredRangeArePinned(t *testing.T) {
	table := strings.Join(strings.Fields(installScript(t)), " ")
	for _, pack := range registry.All() {
		if m := pack.Manifest(); m.Newest != "" {
			_, first, _ := strings.Cut(table, " "+m.Name+" ")
			if !strings.HasPrefix(first, m.Newest+" ") || !strings.Contains(table, m.Name+" "+m.Oldest+" ") {
				t.Errorf("scripts/install-clients should pin %s %s first, and %s", m.Name, m.Newest, m.Oldest)
			}
		}
	}
}

// npm stands in for the real one: it knows one version, and installs an empty program.
const npm = `#!/bin/sh
[ "$1" = view ] && echo "$PUBLISHED" && exit
mkdir -p "$3/node_modules/@openai/codex/bin" && install /dev/null "$3/node_modules/@openai/codex/bin/codex.js"
`

func TestInstallingTheNewestBuild(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"install-clients": installScript(t), "npm": npm, "node": "#!/bin/sh\necho linux-x64\n"} {
		if err := isolate.WriteProgram(filepath.Join(dir, "scripts", name), text); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		published, args string
		code            int
		says, linked    string
	}{
		{"9.0.0", "--newest codex", 0, "codex 9.0.0 is published, and", "codex-9.0.0"},
		{"9.1.0", "--newest codex", 0, "installing @openai/codex@9.1.0", "codex-9.1.0"},
		{"../x", "--newest codex", 1, "which is no version", "codex-9.1.0"},
		{"9.2.0", "--newest gemini", 1, "its layout has changed", "codex-9.1.0"},
		{"9.2.0", "--newest codx", 2, "no pinned client is called codx", "codex-9.1.0"},
		{"9.2.0", "codex --newest", 2, "it comes first", "codex-9.1.0"},
	} {
		cmd := exec.Command(filepath.Join(dir, "scripts", "install-clients"), strings.Fields(c.args)...)
		cmd.Env = []string{"PATH=" + filepath.Join(dir, "scripts") + ":/usr/bin:/bin", "PUBLISHED=" + c.published}
		out, _ := cmd.CombinedOutput()
		linked, _ := os.Readlink(filepath.Join(dir, ".cache", "clients", "codex-published"))
		if cmd.ProcessState.ExitCode() != c.code || !strings.Contains(string(out), c.says) || linked != c.linked {
			t.Errorf("%s with %s published: %s, linked to %s\n%s", c.args, c.published, cmd.ProcessState, linked, out)
		}
	}
}
