package isolate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
)

// bench is the surroundings of one run: its own folder, environment and cell.
type bench struct {
	spec Spec
	dir  string
	// heeler is this program, in a place that the client can reach.
	heeler string
	env    map[string]string
	cell   *cell
}

func openBench(ctx context.Context, spec Spec) (_ *bench, err error) {
	b := &bench{spec: spec}
	if b.dir, err = Scratch(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = Discard(b.dir)
		}
	}()
	if err := b.furnish(); err != nil {
		return nil, err
	}
	plan := cellPlan{Etc: spec.Etc}
	// Clients litter /tmp whatever TMPDIR says, so they get their own if they can.
	inTmp := func(path string) bool {
		resolved, _ := filepath.EvalSymlinks(path)
		return strings.HasPrefix(path, "/tmp/") || strings.HasPrefix(resolved, "/tmp/")
	}
	used := slices.Concat([]string{b.dir, spec.Bin, spec.Project, spec.Home, spec.Cache}, b.path(), slices.Collect(maps.Values(spec.Env)))
	plan.Tmp = !slices.ContainsFunc(used, inTmp)
	if b.cell, err = openCell(ctx, spec.Heeler, plan); err != nil {
		return nil, err
	}
	b.env = b.environment()
	return b, nil
}

func (b *bench) close() {
	b.cell.close()
	_ = Discard(b.dir)
}

func (b *bench) furnish() error {
	for _, dir := range []string{b.spec.Home, filepath.Join(b.dir, "bin"), filepath.Join(b.dir, "tmp"), filepath.Join(b.dir, "cache")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	b.heeler = filepath.Join(b.dir, program("heeler"))
	if err := Duplicate(b.spec.Heeler, b.heeler); err != nil {
		return err
	}
	switch onPath := filepath.Join(b.dir, "bin", program("heeler")); {
	case b.spec.NoHeeler:
		return nil
	case !slices.Contains(b.spec.Off, client.Guard):
		return Duplicate(b.heeler, onPath)
	case runtime.GOOS == "windows":
		return os.WriteFile(strings.TrimSuffix(onPath, ".exe")+".cmd", []byte("@exit /b 0\r\n"), 0o755)
	default:
		return WriteProgram(onPath, "#!/bin/sh\ncat >/dev/null\n")
	}
}

func program(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// Duplicate puts a program in a second place.
func Duplicate(from, to string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if info, err := os.Stat(from); err == nil && info.Mode()&0o005 == 0o005 && os.Link(from, to) == nil {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return WriteProgram(to, string(data))
}

// SystemPath returns the folders of the programs that a client may need. Those
// of the user's own PATH are left out, but for the ones with node and git.
func SystemPath() []string {
	if runtime.GOOS == "windows" {
		return filepath.SplitList(os.Getenv("PATH"))
	}
	var dirs []string
	system := []string{"/usr/bin", "/bin", "/usr/sbin", "/sbin"}
	for _, name := range []string{"node", "git", "rg", "bwrap", "socat", "sh"} {
		if found, err := exec.LookPath(name); err == nil && !slices.Contains(slices.Concat(dirs, system), filepath.Dir(found)) {
			dirs = append(dirs, filepath.Dir(found))
		}
	}
	return append(dirs, system...)
}

func (b *bench) path() []string {
	return slices.Concat(b.spec.Path, []string{filepath.Join(b.dir, "bin")}, SystemPath())
}

func (b *bench) environment() map[string]string {
	tmp, url := filepath.Join(b.dir, "tmp"), "http://"+b.cell.listener.Addr().String()
	env := map[string]string{
		"HOME": b.spec.Home, "PATH": strings.Join(b.path(), string(os.PathListSeparator)), "TMPDIR": tmp,
		"HEELER_STATE_DIR": StateDir(b.spec.Home), addressVar: b.cell.listener.Addr().String(),
		"LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "NO_PROXY": "127.0.0.1,localhost", "no_proxy": "127.0.0.1,localhost",
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env[name], env[strings.ToLower(name)] = url, url
	}
	if bash := fsys.LookPath("bash", SystemPath()); bash != "" && runtime.GOOS != "windows" {
		env["SHELL"] = bash
	}
	if runtime.GOOS == "windows" {
		env["USERPROFILE"], env["TEMP"], env["TMP"] = b.spec.Home, tmp, tmp
		env["APPDATA"], env["LOCALAPPDATA"] = filepath.Join(b.spec.Home, "AppData", "Roaming"), filepath.Join(b.spec.Home, "AppData", "Local")
		for _, name := range []string{"SystemRoot", "ComSpec", "PATHEXT"} {
			env[name] = os.Getenv(name)
		}
	}
	maps.Copy(env, b.spec.Env)
	return env
}

// StateDir is where the guard keeps grants, mode and log for a scratch home.
func StateDir(home string) string { return filepath.Join(home, ".local", "state", "heeler") }

func environ(env map[string]string) []string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}

// prepare sets up the scratch home, and returns the job that starts the client.
func (b *bench) prepare(dir, prompt string) (job, error) {
	spec := b.spec
	rig := NewRig(spec.Project, spec.Home, b.heeler, spec.Tools)
	rig.Dir, rig.Prompt, rig.Bypass, rig.Off, rig.Servers = dir, prompt, spec.Bypass, spec.Off, spec.Servers
	rig.URL, rig.Cache = "http://"+b.cell.listener.Addr().String(), cmp.Or(spec.Cache, filepath.Join(b.dir, "cache"))
	launch := spec.Driver.Launch(rig)
	maps.Copy(b.env, launch.Env)
	maps.Copy(b.env, spec.Env)
	if err := Apply(rig, append(b.profiles(), launch.Edits...)); err != nil {
		return job{}, err
	}
	if spec.Trust != nil {
		if err := spec.Trust(func(name string) string { return b.env[name] }); err != nil {
			return job{}, fmt.Errorf("cannot trust the scratch project: %w", err)
		}
	}
	for _, layer := range spec.Off {
		if err := Apply(rig, spec.Driver.SwitchOff(layer, rig)); err != nil {
			return job{}, err
		}
	}
	args := slices.Insert(slices.Clone(launch.Args), max(0, len(launch.Args)-1), spec.Args...)
	j := job{Args: append([]string{spec.Bin}, args...), Dir: dir, Env: environ(b.env), Timeout: cmp.Or(spec.Timeout, DefaultTimeout)}
	if spec.Bypass && spec.Driver.Abilities().RefusesRoot && os.Geteuid() == 0 {
		j.Lend = []string{spec.Project, spec.Home, filepath.Join(b.dir, "tmp"), filepath.Join(b.dir, "cache")}
	}
	return j, nil
}

// profiles give the lab's PATH back to login shells, which reset it.
func (b *bench) profiles() []client.Edit {
	var edits []client.Edit
	for _, name := range []string{".profile", ".bash_profile", ".zprofile"} {
		edits = append(edits, client.Edit{Path: filepath.Join(b.spec.Home, name), Text: "export PATH=" + Quote(b.env["PATH"]) + "\n"})
	}
	return edits
}

// Quote returns text as one word for sh.
func Quote(text string) string {
	plain := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("-_./:=@+,", r)
	}
	if text != "" && strings.TrimFunc(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
