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

// workspace is the surroundings of one run: its own folder, environment and runner.
type workspace struct {
	spec Spec
	dir  string
	// heeler is this program, in a place that the client can reach.
	heeler string
	env    map[string]string
	runner *runner
}

func openWorkspace(ctx context.Context, spec Spec) (_ *workspace, err error) {
	w := &workspace{spec: spec}
	if w.dir, err = Scratch(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = Discard(w.dir)
		}
	}()
	if err := w.populate(); err != nil {
		return nil, err
	}
	plan := mountPlan{Etc: spec.Etc}
	// Clients litter /tmp whatever TMPDIR says, so they get their own if they can.
	inTmp := func(path string) bool {
		resolved, _ := filepath.EvalSymlinks(path)
		return strings.HasPrefix(path, "/tmp/") || strings.HasPrefix(resolved, "/tmp/")
	}
	used := slices.Concat([]string{w.dir, spec.Bin, spec.Project, spec.Home, spec.Cache}, w.path(), slices.Collect(maps.Values(spec.Env)))
	plan.Tmp = !slices.ContainsFunc(used, inTmp)
	if w.runner, err = openRunner(ctx, spec.Heeler, plan); err != nil {
		return nil, err
	}
	w.env = w.environment()
	return w, nil
}

func (w *workspace) close() {
	w.runner.close()
	_ = Discard(w.dir)
}

func (w *workspace) populate() error {
	for _, dir := range []string{w.spec.Home, filepath.Join(w.dir, "bin"), filepath.Join(w.dir, "tmp"), filepath.Join(w.dir, "cache")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	w.heeler = filepath.Join(w.dir, program("heeler"))
	if err := Duplicate(w.spec.Heeler, w.heeler); err != nil {
		return err
	}
	switch onPath := filepath.Join(w.dir, "bin", program("heeler")); {
	case w.spec.NoHeeler:
		return nil
	case !slices.Contains(w.spec.Off, client.Guard):
		return Duplicate(w.heeler, onPath)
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

func (w *workspace) path() []string {
	system := w.spec.System
	if system == nil {
		system = SystemPath()
	}
	return slices.Concat(w.spec.Path, []string{filepath.Join(w.dir, "bin")}, system)
}

func (w *workspace) environment() map[string]string {
	tmp, url := filepath.Join(w.dir, "tmp"), "http://"+w.runner.listener.Addr().String()
	env := map[string]string{
		"HOME": w.spec.Home, "PATH": strings.Join(w.path(), string(os.PathListSeparator)), "TMPDIR": tmp,
		"HEELER_STATE_DIR": StateDir(w.spec.Home), addressVar: w.runner.listener.Addr().String(),
		"LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1", "NO_PROXY": "127.0.0.1,localhost", "no_proxy": "127.0.0.1,localhost",
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		env[name], env[strings.ToLower(name)] = url, url
	}
	if bash := fsys.LookPath("bash", SystemPath()); bash != "" && runtime.GOOS != "windows" {
		env["SHELL"] = bash
	}
	if runtime.GOOS == "windows" {
		env["USERPROFILE"], env["TEMP"], env["TMP"] = w.spec.Home, tmp, tmp
		env["APPDATA"], env["LOCALAPPDATA"] = filepath.Join(w.spec.Home, "AppData", "Roaming"), filepath.Join(w.spec.Home, "AppData", "Local")
		for _, name := range []string{"SystemRoot", "ComSpec", "PATHEXT"} {
			env[name] = os.Getenv(name)
		}
	}
	maps.Copy(env, w.spec.Env)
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
func (w *workspace) prepare(dir, prompt string) (job, error) {
	spec := w.spec
	setup := NewSetup(spec.Project, spec.Home, w.heeler, spec.Tools)
	setup.Dir, setup.Prompt, setup.Bypass, setup.Off, setup.Servers = dir, prompt, spec.Bypass, spec.Off, spec.Servers
	setup.URL, setup.Cache = "http://"+w.runner.listener.Addr().String(), cmp.Or(spec.Cache, filepath.Join(w.dir, "cache"))
	launch, err := spec.Driver.Launch(setup)
	if err != nil {
		return job{}, err
	}
	maps.Copy(w.env, launch.Env)
	maps.Copy(w.env, spec.Env)
	if err := Apply(setup, append(w.profiles(), launch.Edits...)); err != nil {
		return job{}, err
	}
	if spec.Trust != nil {
		if err := spec.Trust(func(name string) string { return w.env[name] }); err != nil {
			return job{}, fmt.Errorf("cannot trust the scratch project: %w", err)
		}
	}
	for _, layer := range spec.Off {
		if err := Apply(setup, spec.Driver.SwitchOff(layer, setup)); err != nil {
			return job{}, err
		}
	}
	launch.Flag(spec.Args...)
	j := job{Args: append([]string{spec.Bin}, launch.Args...), Dir: dir, Env: environ(w.env), Timeout: cmp.Or(spec.Timeout, DefaultTimeout)}
	if (spec.Ordinary || spec.Bypass && spec.Driver.RefusesRoot) && os.Geteuid() == 0 {
		j.Lend = []string{spec.Project, spec.Home, filepath.Join(w.dir, "tmp"), filepath.Join(w.dir, "cache")}
	}
	return j, nil
}

// profiles give the run's PATH back to login shells, which reset it.
func (w *workspace) profiles() []client.Edit {
	var edits []client.Edit
	for _, name := range []string{".profile", ".bash_profile", ".zprofile"} {
		edits = append(edits, client.Edit{Path: filepath.Join(w.spec.Home, name), Text: "export PATH=" + Quote(w.env["PATH"]) + "\n"})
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
