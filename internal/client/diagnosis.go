package client

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/finding"
	"heeler/internal/fsys"
)

// Diagnosis is a client's part of doctor. The caller looks for the binaries and
// checks the client's version.
type Diagnosis struct {
	// Findings say what is on, as well as what is not. The code Untrusted means
	// that the client would skip the repository's protection.
	Findings []finding.Finding
	Sources  []Source
}

// Add adds findings.
func (d *Diagnosis) Add(f ...finding.Finding) { d.Findings = append(d.Findings, f...) }

// Untrusted is the code of a finding that heeler trust mends, and RunTrust its fix.
const (
	Untrusted = "untrusted"
	RunTrust  = "Run `heeler trust`."
)

// Source is something that a client loads from outside the repository.
type Source struct {
	// Kind is "instructions", "skill", "agent", "rules", "hook", "mcp",
	// "plugin", "settings" or "managed".
	Kind string `json:"kind"`
	Path string `json:"path"`
	// Name tells the sources in one file apart.
	Name string `json:"name,omitempty"`
	// Key leads to the table that has the Name, with NUL between its parts.
	Key string `json:"-"`
}

// Sources returns a Source for each path below dir that matches the pattern.
func (w *Workstation) Sources(kind, dir, pattern string) []Source {
	var sources []Source
	for _, path := range w.Disk.Glob(dir, pattern) {
		sources = append(sources, Source{Kind: kind, Path: path})
	}
	return sources
}

// Loads lists what a client loads from outside the repository, as patterns parted
// by spaces. They start at the user's folder, or with "~/" at home, with "./" at the
// project and with "/" at the managed folder. "file#key" is each field of a table.
type Loads struct{ Settings, Managed, Instructions, Rules, Skills, Agents, Hooks, MCP, Plugins string }

// Checkup is a diagnosis in the making.
type Checkup struct {
	Diagnosis
	Spec *Spec
	P    *Project
	W    *Workstation
	// User is the user's main settings file, and UserHooks the one with their hooks.
	User, UserHooks Config
	// Guarded says that the user-level hook runs. It is set before User.Diagnose.
	Guarded bool
}

// Diagnose says whether the client honours the repository's files on this
// workstation, and lists what it loads from outside the repository.
func (s *Spec) Diagnose(p *Project, w *Workstation) Diagnosis {
	u := s.User
	d := &Checkup{Spec: s, P: p, W: w, User: u.Dir.Config(w, u.Settings), UserHooks: u.Dir.Config(w, s.Hooks.UserFile)}
	if p.Bare {
		d.bare()
		return d.Diagnosis
	}
	if u.Trusted != nil && !u.Trusted(d) {
		return d.Diagnosis
	}
	d.Add(If(u.Unseen != "", finding.New(finding.Notice, "trust-unknown", "%s cannot be seen from outside", u.Unseen).Fixed("%s", u.ToDo))...)
	if s.Hooks.forUser(p) {
		d.userHook()
	}
	d.start(u.Lost(w))
	d.Add(d.User.Check(u.Checks...)...)
	d.List(u.Dir.Path(w), u.Loads)
	d.dropBookkeeping()
	u.Diagnose(d)
	return d.Diagnosis
}

// Trusted adds the finding on whether the project is trusted. Skipped names what
// the client skips if it is not.
func (d *Checkup) Trusted(trusted bool, file Config, skipped string) {
	if trusted {
		d.Add(finding.New(finding.OK, "project-trusted", "the project is trusted"))
	} else {
		d.Add(finding.New(finding.Error, Untrusted, "the project is not trusted, so %s skips %s", d.Spec.Short, skipped).At(file.Path, 0).Fixed(RunTrust))
	}
}

// Differs adds notices on where the project's settings override the user's.
func (d *Checkup) Differs(notes ...string) {
	for _, note := range notes {
		d.Add(finding.New(finding.Notice, "differs-from-user", "%s", note).At(d.User.Path, 0))
	}
}

// Readable reports whether a file of the user's can be read, and says so if not.
func (d *Checkup) Readable(file Config, fix string) bool {
	d.Add(If(file.Err != nil, finding.New(finding.Error, "user-config-unreadable", "%v", file.Err).At(file.Path, 0).Fixed("%s", fix))...)
	return file.Err == nil
}

func (d *Checkup) userHook() {
	f := finding.New(finding.Warning, "user-hook-off", "the user-level hook is missing or off, so %s is not guarded", d.Spec.User.Unguarded).
		At(d.UserHooks.Path, 0).Fixed(RunTrust)
	_, err := d.Spec.Hooks.find(d.W.Disk, d.UserHooks.Path, true)
	if d.Guarded = err == nil; d.Spec.User.Guarded != nil {
		d.Guarded = d.Spec.User.Guarded(d, &f)
	}
	if d.Guarded {
		f = finding.New(finding.OK, "user-hook-on", "the user-level hook is in place")
	}
	if d.Guarded && err == nil && !d.hasLaterHooks() {
		f = finding.New(finding.Warning, "user-hook-off", "the user-level hooks after a call and around a turn are missing, so on %s nothing is redacted", d.Spec.User.Unguarded).
			At(d.UserHooks.Path, 0).Fixed(RunTrust)
	}
	d.Add(f)
}

// hasLaterHooks reports whether the user's files have those that version 2 adds, if it holds.
func (d *Checkup) hasLaterHooks() bool {
	hooks := d.Spec.Hooks
	later := slices.DeleteFunc(hooks.Handlers(d.P, true), func(h Handler) bool { return h.Shim.Event == "" })
	if hooks.Whole != nil && len(later) > 0 {
		return string(fsys.Normalize(d.Spec.User.Dir.Config(d.W, hooks.laterFile(hooks.UserFile)).Data)) == hooks.Whole(later)
	}
	return !slices.ContainsFunc(later, func(h Handler) bool { return !hooks.Loads(d.UserHooks, h) })
}

func (d *Checkup) start(lost string) {
	if lost == "" {
		d.Add(finding.New(finding.OK, "start-directory", "a start in this folder loads the project's files"))
		return
	}
	f := finding.New(finding.Error, "start-directory", "started here, %s skips the project's hooks and settings: %s", d.Spec.Short, lost).
		Fixed("Start %s in %s.", d.Spec.Short, d.W.Root)
	if d.Guarded {
		f.Severity, f.Message = finding.Warning, f.Message+"; only the user-level hook guards it"
	}
	if d.W.Dir == d.W.Root {
		f.Fix = "Run `heeler trust` for the user-level hook, or govern the root of the checkout."
	}
	d.Add(f)
}

// OnlyAtRoot is User.Lost for a client that never looks above its start.
func OnlyAtRoot(w *Workstation) string {
	return cmp.Or(If(cmp.Or(w.Dir, w.Root) != w.Root, "it reads them only from the folder where it starts")...)
}

// UpToGitRoot is User.Lost for a client that stops at a nested repository.
func UpToGitRoot(w *Workstation) string {
	return cmp.Or(If(w.DirTop != w.Top && w.Dir != w.Root, "it looks no further up than the nearest git root")...)
}

// List adds the sources that exist, with home as the user's folder.
func (d *Checkup) List(home string, l Loads) {
	if d.W.Configs != nil {
		return // a survey of many projects shows none, and would parse the user's files for each
	}
	kinds := strings.Fields("settings managed instructions rules skill agent hook mcp plugin")
	for i, patterns := range []string{l.Settings, l.Managed, l.Instructions, l.Rules, l.Skills, l.Agents, l.Hooks, l.MCP, l.Plugins} {
		for pattern := range strings.FieldsSeq(patterns) {
			dir := home
			switch first, rest, _ := strings.Cut(pattern, "/"); first {
			case "~":
				dir, pattern = d.W.Home, rest
			case ".":
				dir, pattern = d.W.Root, rest
			case "..":
				dir, pattern = filepath.Dir(home), rest
			case "":
				dir, pattern = d.Spec.Managed.Dir(d.W), rest
			}
			if file, key, inFile := strings.Cut(pattern, "#"); inFile {
				for _, found := range d.W.Disk.Glob(dir, file) {
					d.Sources = append(d.Sources, ReadDeclarations(d.W.Disk, found).Sources(kinds[i], strings.FieldsFunc(key, func(c rune) bool { return c == '.' })...)...)
				}
			} else {
				d.Sources = append(d.Sources, d.W.Sources(kinds[i], dir, pattern)...)
			}
		}
	}
}
