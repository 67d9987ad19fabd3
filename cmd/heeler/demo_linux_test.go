package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"heeler/internal/cli/demo"
	"heeler/internal/guard/confine"
	"heeler/internal/testutil"
)

// demoShell runs a script on a machine that can confine, with bash last on its PATH.
func demoShell(t *testing.T, r *testutil.Repo, script string, env ...string) (string, int) {
	t.Helper()
	folder := t.TempDir()
	if err := errors.Join(confine.Try(), os.Symlink("/bin/bash", filepath.Join(folder, "bash"))); err != nil {
		testutil.Missing(t, err.Error())
	}
	return shell(t, r, "PATH=$PATH:"+confine.Quote(folder)+"; "+script, env...)
}

func TestThePictureIsWhatTheDemoPrints(t *testing.T) {
	// script gives the demo a terminal, and so its colours.
	out, code := demoShell(t, testutil.NewRepo(t), "/usr/bin/script --quiet --return --command 'heeler demo' /dev/null", "TERM=xterm", "NO_COLOR=", "SHELL=/bin/sh")
	lines := strings.Split("$ heeler demo\r\n"+strings.TrimSpace(out), "\r\n")
	if code != 0 || len(lines) > 22 {
		t.Fatalf("exit %d, with %d lines for the README's first screen:\n%s", code, len(lines), out)
	}
	testutil.Holds(t, out, "denied by secret-files", "TOKEN=a-made-up-secret", "TOKEN=heeler-decoy-TOKEN", "Every byte and mode is back")
	keepCurrent(t, "docs/demo.svg", terminalPicture(lines))
}

// The style follows the reader's theme. Each class is named for its ANSI code.
const pictureHead = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">
<!-- Generated from the output of heeler demo: go test ./cmd/heeler -update -->
<title>The output of heeler demo</title>
<style>
text { font: 13px ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", "DejaVu Sans Mono", monospace; white-space: pre; fill: #1f2328 }
rect { fill: #f6f8fa; stroke: #d1d9e0 } .c2 { fill: #59636e } .c31 { fill: #cf222e } .c32 { fill: #1a7f37 } .c33 { fill: #9a6700 }
@media (prefers-color-scheme: dark) {
text { fill: #f0f6fc }
rect { fill: #151b23; stroke: #3d444d } .c2 { fill: #9198a1 } .c31 { fill: #ff7b72 } .c32 { fill: #3fb950 } .c33 { fill: #d29922 }
}
</style>
<rect x="0.5" y="0.5" width="%[3]d" height="%[4]d" rx="6"/>
`

// terminalPicture draws lines with ANSI colours as an SVG.
func terminalPicture(lines []string) string {
	const margin, lineHeight, columnWidth = 14, 17, 7.85
	coloured := regexp.MustCompile("\x1b\\[(\\d+)m(.*?)\x1b\\[0m")
	var body strings.Builder
	columns := 0
	for i, line := range lines {
		columns = max(columns, utf8.RuneCountInString(coloured.ReplaceAllString(line, "$2")))
		if line != "" {
			fmt.Fprintf(&body, `<text x="%d" y="%d" xml:space="preserve">%s</text>`+"\n", margin, margin+(i+1)*lineHeight-4,
				coloured.ReplaceAllString(html.EscapeString(line), `<tspan class="c$1">$2</tspan>`))
		}
	}
	width, height := 2*margin+int(float64(columns)*columnWidth), 2*margin+len(lines)*lineHeight
	return fmt.Sprintf(pictureHead, width, height, width-1, height-1) + body.String() + "</svg>\n"
}

func TestTheDemoShowsNoDecoyThatItDidNotGet(t *testing.T) {
	for script, cause := range map[string]string{
		// The limit holds only within this new namespace.
		`/usr/bin/unshare --map-root-user /bin/sh -c 'echo 0 >/proc/sys/user/max_user_namespaces && heeler demo'`: "allows no user namespace",
		`PATH=${PATH%:*} heeler demo`: "there is no bash on PATH",
	} {
		out, code := demoShell(t, testutil.NewRepo(t), script)
		if code != 0 || !strings.Contains(out, "cannot show the decoy") || !strings.Contains(out, cause) || strings.Contains(out, "TOKEN=") {
			t.Errorf("%s: exit %d\n%s", script, code, out)
		}
	}
}

func TestTheDemoKeepsToItsScratchFolder(t *testing.T) {
	r, temp := testutil.NewRepo(t), t.TempDir()
	r.Must("init", "--user", "--yes", "--client", "codex")
	home := *r
	home.Root = r.Home
	home.Write(".config/heeler/policy.toml", "broken")
	before := home.Snapshot()
	// An agent that starts the demo is itself confined.
	out, _ := demoShell(t, r, "heeler demo --format json", "TMPDIR="+temp, "CODEX_HOME="+home.Path(".codex"), confine.Marker+"=1")
	var result demo.Result
	if err := json.Unmarshal([]byte(out), &result); err != nil || len(result.Calls) != 11 || result.Script.Confined != "TOKEN=heeler-decoy-TOKEN\n" || result.Undo == nil {
		t.Errorf("%v\n%s", err, out)
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 || !maps.Equal(before, home.Snapshot()) {
		t.Errorf("the demo changed the home folder, or left %v", left)
	}
}
