package shell

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/guard/shell/program"
	"heeler/internal/guard/shell/task"
	"heeler/internal/match"
)

// packageScript reads the script that a package manager is asked for. Yarn,
// pnpm and Bun run a package's program where no script has the name.
func (in *interpreter) packageScript(c *call) {
	names, workspace := c.Positional(), ""
	if len(names) > 2 && names[0] == "workspace" {
		names, workspace = names[2:], names[1]
	}
	named := len(names) > 1 && slices.Contains([]string{"run", "run-script", "rum"}, names[0])
	if named {
		names = names[1:]
	}
	if len(names) == 0 || !named && task.IsOwnCommand(c.Program, names[0]) {
		return
	}
	args := c.words[slices.Index(c.words, names[0])+1:]
	if i := slices.Index(args, "--"); i >= 0 {
		args = args[i+1:]
	} else if c.Program == "npm" {
		args = names[1:] // npm keeps the flags for itself
	}
	if slices.Contains([]string{"turbo", "npm-run-all", "run-s", "run-p"}, c.Program) {
		args = nil
	} else {
		names = names[:1]
	}
	found := false
	for _, pack := range in.packages(c, workspace) {
		s := c.scope
		s.dir = pack.dir
		for _, name := range names {
			for _, text := range pack.Commands(name, args) {
				found = true
				in.once(pack.dir+"\x00"+text, func() { in.script(text, s) })
			}
		}
	}
	if !found && !program.Known(names[0]) && slices.Contains([]string{"pnpm", "yarn", "bun"}, c.Program) {
		in.run(append(names[:1:1], args...), c.scope)
	}
}

// once runs f, unless that is under way: a script may call itself.
func (in *interpreter) once(key string, f func()) {
	if outer := in.running; !slices.Contains(outer, key) {
		in.running = append(slices.Clip(outer), key)
		f()
		in.running = outer
	}
}

// manifest is a package and its folder.
type manifest struct {
	task.Package
	dir string
}

func (in *interpreter) manifest(dir, file string) (manifest, bool) {
	text, ok := in.fileText(scope{dir: dir}, file)
	if !ok || !in.spend(len(text)/(16*bytesPerStep)) {
		return manifest{}, false
	}
	return manifest{task.ParsePackage(text), dir}, true
}

// packages returns the nearest package, or those of its workspace that the
// command selects.
func (in *interpreter) packages(c *call, workspace string) []manifest {
	file := "package.json"
	if c.Program == "composer" {
		file = "composer.json"
	}
	top, ok := in.manifest(c.dir, file)
	for dir := c.dir; !ok && fsys.Parent(dir) != dir && !in.Disk.Exists(fsys.Join(dir, ".git")); {
		dir = fsys.Parent(dir)
		top, ok = in.manifest(dir, file)
	}
	filter := strings.Trim(c.Value("-F")+c.Value("-w")+workspace, "./{}^")
	switch {
	case !ok:
		return nil
	case filter == "" && !c.Has("-r") && c.Program != "turbo" && c.Program != "lerna":
		return []manifest{top}
	}
	var selected []manifest
	for _, name := range slices.Concat(in.matches("*/"+file, scope{dir: top.dir}, false), in.matches("*/*/"+file, scope{dir: top.dir}, false)) {
		rel := path.Dir(name)
		if strings.Contains(rel, "node_modules") {
			continue
		}
		pack, ok := in.manifest(fsys.Join(top.dir, rel), file)
		if ok && (filter == "" || match.Word(filter, rel) || match.Word(filter, pack.Name) || filter == path.Base(pack.Name)) {
			selected = append(selected, pack)
		}
	}
	return selected
}

// recipes reads what make, just or task would run for the targets.
func (in *interpreter) recipes(c *call) {
	files, read := []string{"GNUmakefile", "makefile", "Makefile"}, task.Make
	switch c.Program {
	case "just":
		files, read = []string{"justfile", "Justfile", ".justfile"}, task.Just
	case "task", "go-task":
		files, read = []string{"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml"}, task.Taskfile
	}
	if file := c.Value("-f"); file != "" {
		files = []string{file}
	}
	folder := task.Folder{
		Text:   func(name string) (string, bool) { return in.fileText(c.scope, name) },
		Exists: func(name string) bool { return in.Disk.Exists(in.abs(c.scope, name)) },
		Spend:  func(bytes int) bool { return in.spend(1 + bytes/bytesPerStep) },
	}
	for _, file := range files {
		if text, ok := folder.Text(file); ok {
			for _, line := range read(folder, text, c.Positional()) {
				in.once(c.dir+"\x00"+line, func() { in.script(line, c.scope) })
			}
			return
		}
	}
}
