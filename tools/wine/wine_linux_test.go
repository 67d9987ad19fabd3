package wine

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/testutil"
)

var chosen = flag.String("windows", "", "arguments of `go test`, in place of the usual tests")

// usual holds the arguments of each `go test`. Other tests need links or a POSIX shell,
// which wine lacks, or take many minutes there.
var usual = map[string]string{
	"files":   "./internal/fsys ./internal/guard/shell/windows",
	"guard":   "-run ^Test(Windows.*|SampleCalls|Harm)$ ./internal/guard",
	"stories": "-run ^TestScripts$/^(windows-.*|init|check|trust|undo)$ ./cmd/heeler",
	"cmd":     "-run ^TestCmd ./internal/client/conformance",
}

func TestWindowsBuild(t *testing.T) {
	p := newPrefix(t)
	runs := usual
	if *chosen != "" {
		runs = map[string]string{"chosen": *chosen}
	} else {
		t.Run("beside Linux", p.sharesAProject)
	}
	for name, args := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, err := p.goTest(append([]string{"-v"}, strings.Fields(args)...)...).CombinedOutput()
			passed := strings.Count(string(out), "--- PASS")
			if err != nil || passed == 0 || *chosen == "" && strings.Contains(string(out), "--- SKIP") {
				t.Fatalf("%v\n%s", err, out)
			}
			t.Logf("%d tests passed", passed)
		})
	}
}

// A team has both systems, so each build must generate the very same files.
func (p *prefix) sharesAProject(t *testing.T) {
	r := testutil.NewRepo(t, ".heeler/rules/api.md", "---\npaths: [\"src/api/**\"]\n---\nBe brief.\n", "src/api/a.go", "",
		".heeler/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships it.\n---\nRun it.\n", ".heeler/skills/ship/scripts/run.sh", "make\n",
		".heeler/policy.toml", "version = 2\nclients = [\""+strings.Join(registry.Names(), `", "`)+"\"]\n")
	there := *r
	there.Root = filepath.Join(p.drive("d"), "project")
	must(t, os.CopyFS(there.Root, os.DirFS(r.Root)))
	r.Must("sync")
	run(t, p.command(p.launcher(), `C:\heeler\heeler.exe`, "-C", `d:\project`, "sync"))
	want, got := r.Snapshot(), there.Snapshot()
	for name, text := range want {
		if got[name] != text {
			t.Errorf("%s is on Windows:\n%.2000s\nand on Linux:\n%.2000s", name, got[name], text)
		}
	}
	if len(got) != len(want) || want[".codex/hooks.json"] == "" {
		t.Errorf("%d files on Windows, and %d on Linux", len(got), len(want))
	}
}
