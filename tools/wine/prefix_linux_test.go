package wine

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"heeler/internal/fsys"
	"heeler/internal/testutil"
)

// Debian's /usr/bin/wineserver is a script that lets the server end with each program.
const (
	loader = "/usr/lib/wine/wine64"
	server = "/usr/lib/wine/wineserver64"
	linker = "x86_64-w64-mingw32-ld"
	// Without it, a process's heap now and then lies where wine maps a page, and the process crashes.
	preloader = loader + "-preloader"
)

// randomLibrary stands in for a library that Go needs and wine 8 lacks. It has no
// code: its one function is another name for RtlGenRandom.
const randomLibrary = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

// launcher runs a Windows program with its output in a file. Wine can hold a pipe open
// after the program has ended, and whoever reads that would wait.
const launcher = `#!/bin/sh
output=$(mktemp) || exit
` + loader + ` "$@" >"$output" 2>&1
code=$?
cat "$output"
exit $code
`

// prefix is a scratch Windows. It has empty drives C: and D:, and the folder around the
// source tree as S:, but not the rest of this machine, a display or the user's variables.
type prefix struct{ dir string }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func newPrefix(t *testing.T) *prefix {
	t.Helper()
	if testing.Short() || runtime.GOARCH != "amd64" {
		t.Skip("it takes minutes, and an amd64 machine")
	}
	for _, program := range []string{loader, preloader, server, linker} {
		if _, err := exec.LookPath(program); err != nil {
			testutil.Missing(t, program+" is missing; install Debian's wine64, wine64-preloader and binutils-mingw-w64-x86-64")
		}
	}
	p := &prefix{dir: fsys.Resolve(t.TempDir())}
	bin := filepath.Join(p.drive("c"), "tools")
	for _, dir := range []string{bin, p.drive("d"), filepath.Join(p.drive("c"), "go"), filepath.Join(p.dir, "wine", "dosdevices")} {
		must(t, os.MkdirAll(dir, 0o755))
	}
	for _, letter := range []string{"c", "d", "s"} {
		must(t, os.Symlink(p.drive(letter), filepath.Join(p.dir, "wine", "dosdevices", letter+":")))
	}
	t.Cleanup(func() {
		_ = p.command(server, "-k").Run()
		_ = p.command(server, "-w").Run()
	})
	// These leave processes behind, which would hold a pipe open. If the test is killed, they end by themselves.
	must(t, p.command(server, "-p300").Run())
	must(t, p.command(loader, "wineboot", "--init").Run())
	must(t, p.command(loader, "winecfg", "-v", "win10").Run())

	must(t, os.WriteFile(p.launcher(), []byte(launcher), 0o755))
	exports := filepath.Join(p.dir, "random.def")
	must(t, os.WriteFile(exports, []byte(randomLibrary), 0o644))
	run(t, exec.Command(linker, "--shared", "--entry=0", "-o", filepath.Join(p.drive("c"), "windows", "system32", "bcryptprimitives.dll"), exports))
	run(t, p.goCommand("build", "-o", filepath.Join(p.drive("c"), "heeler", "heeler.exe"), "./cmd/heeler"))
	run(t, p.goCommand("build", "-o", filepath.Join(bin, "git.exe"), "./tools/wine/standin"))
	must(t, os.Link(filepath.Join(bin, "git.exe"), filepath.Join(bin, "sh.exe")))
	p.serve(t, bin)
	return p
}

func (p *prefix) launcher() string { return filepath.Join(p.dir, "launcher") }

// drive returns the folder that a drive shows.
func (p *prefix) drive(letter string) string {
	if letter == "s" {
		return filepath.Dir(fsys.Resolve(testutil.Root()))
	}
	return filepath.Join(p.dir, "wine", "drive_"+letter)
}

func (p *prefix) environment() []string {
	return []string{
		"PATH=/usr/bin:/bin", "HOME=" + p.dir, "USER=me", "LANG=C.UTF-8", "TMPDIR=" + p.dir,
		"WINEPREFIX=" + filepath.Join(p.dir, "wine"), "WINEDEBUG=-all", `WINEPATH=C:\tools`,
		// Nothing is downloaded for .NET or HTML, and no menu entry is made.
		"WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
		testutil.BinaryVariable + `=C:\heeler\heeler.exe`,
	}
}

func (p *prefix) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.drive("c"), p.environment()
	return cmd
}

func (p *prefix) goCommand(verb string, args ...string) *exec.Cmd {
	// The overlay says what it is for.
	flags := []string{verb, "-buildvcs=false", "-overlay=tools/wine/testdata/overlay.json", "-ldflags=-w -checklinkname=0"}
	cmd := exec.Command("go", append(flags, args...)...)
	cmd.Dir = testutil.Root()
	cmd.Env = append(cmd.Environ(), "GOOS=windows", "CGO_ENABLED=0", "GOTMPDIR="+filepath.Join(p.drive("c"), "go"))
	return cmd
}

// goTest returns `go test` for Windows.
func (p *prefix) goTest(args ...string) *exec.Cmd {
	wrapper := "'" + strings.Join(slices.Concat([]string{"env", "-i"}, p.environment(), []string{p.launcher()}), "' '") + "'"
	return p.goCommand("test", append([]string{"-count=1", "-vet=off", "-exec", wrapper}, args...)...)
}
