package client

import (
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/settings"
)

// Setup is one isolated run, as a driver sees it. Paths are absolute.
type Setup struct {
	// Project and Home are scratch folders, and Dir is where the client starts.
	Project, Home, Dir string
	// Cache is a scratch folder that the runs of one proof share.
	Cache string
	// URL is the scripted model, as "http://127.0.0.1:port".
	URL string
	// Prompt is what the user says.
	Prompt string
	// Bypass asks for the client's mode without prompts.
	Bypass bool
	// Off lists the layers that are switched off.
	Off []Layer
	// MCP is the command line of the stub MCP server. Servers are the names
	// under which it is wanted.
	MCP, Servers []string
	Disk         Disk
}

// Without reports whether a layer is switched off.
func (r *Setup) Without(layer Layer) bool { return slices.Contains(r.Off, layer) }

// InHome returns the absolute form of a path from the scratch home.
func (r *Setup) InHome(path string) string { return filepath.Join(r.Home, filepath.FromSlash(path)) }

// Edit is a change to a scratch file. One with a Key is made in place, so that
// whatever else is right or wrong with the file stays so; in a file that cannot
// be parsed it is left out.
type Edit struct {
	Path string
	// Key leads to the JSON or TOML setting that becomes Value. Without a Key,
	// the whole file becomes Text.
	Key   []string
	Value settings.Value
	Text  string
	// Remove deletes the setting, or the file or folder, if it is there.
	Remove bool
}

// Set returns the edit that gives a setting a value.
func Set(path string, v settings.Value, key ...string) Edit {
	return Edit{Path: path, Key: key, Value: v}
}

// Remove returns the edit that deletes a setting, or with no key the path.
func Remove(path string, key ...string) Edit { return Edit{Path: path, Key: key, Remove: true} }

// Change is an edit to every scratch file that matches. Its lists are separated
// by spaces, and a key is a dotted path.
type Change struct {
	// Files holds paths or globs, from the project root or from "~/".
	Files string
	// If, where set, must accept the file.
	If func(*Setup, Config) bool
	// Hooks and Servers are the keys whose hooks and MCP servers become stubs.
	Hooks, Servers string
	// Keys are removed, or passed through Rewrite if that is set.
	Keys    string
	Rewrite func(settings.Value) settings.Value
	// Text is what the file becomes if no key is named. Without it, the file goes.
	Text string
}

// Disarm makes the project's other hooks, plugins and MCP servers stubs, in
// place, so that none of them can start. Heeler's hook stays as it is.
func (d *Driver) Disarm(r *Setup) []Edit { return d.edits(r, d.Foreign) }

// SwitchOff takes one layer away.
func (d *Driver) SwitchOff(layer Layer, r *Setup) []Edit {
	return d.edits(r, map[Layer][]Change{Native: d.NativeOff, Sandbox: d.SandboxOff, Guard: d.GuardOff}[layer])
}

func (d *Driver) edits(r *Setup, changes []Change) (edits []Edit) {
	for _, c := range changes {
		for _, file := range r.matching(c.Files) {
			if c.If != nil && !c.If(r, ReadConfig(r.Disk, file)) {
				continue
			}
			if c.Hooks+c.Servers+c.Keys == "" {
				edits = append(edits, Edit{Path: file, Text: c.Text, Remove: c.Text == ""})
			}
			edits = slices.Concat(edits, r.rewrite(file, c.Hooks, stubHooks), r.rewrite(file, c.Servers, stubServers(d.server(r))), r.rewrite(file, c.Keys, c.Rewrite))
		}
	}
	return edits
}

func (r *Setup) matching(patterns string) (files []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		dir := r.Project
		if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			dir, pattern = r.Home, rest
		}
		if folder, rest, ok := strings.Cut(strings.TrimPrefix(pattern, "**/"), "/"); ok && strings.HasPrefix(pattern, "**/") {
			// In two steps, because the folder may be a link, which "**" does not follow.
			for _, found := range r.Disk.Glob(dir, "**/"+folder) {
				files = append(files, r.Disk.Glob(found, rest)...)
			}
		} else if strings.ContainsAny(pattern, "*{") {
			files = append(files, r.Disk.Glob(dir, pattern)...)
		} else {
			files = append(files, filepath.Join(dir, filepath.FromSlash(pattern)))
		}
	}
	return files
}

// rewrite passes each setting that is there through change, and removes it for
// a nil change or result. A file that cannot be parsed becomes one that is just
// as invalid but starts nothing, in case the client is more lenient.
func (r *Setup) rewrite(path, keys string, change func(settings.Value) settings.Value) (edits []Edit) {
	for dotted := range strings.FieldsSeq(keys) {
		key := strings.Split(dotted, ".")
		if change == nil {
			edits = append(edits, Remove(path, key...))
		} else if file := ReadConfig(r.Disk, path); file.Err != nil {
			return []Edit{{Path: path, Text: "{ the original cannot be parsed either\n"}}
		} else if old := file.Get(key...); old != nil {
			if changed := change(old); changed == nil || !Equal(changed, old) {
				edits = append(edits, Edit{Path: path, Key: key, Value: changed, Remove: changed == nil})
			}
		}
	}
	return edits
}

// stubHooks makes each handler that is not Heeler's a command that does nothing.
func stubHooks(v settings.Value) settings.Value {
	switch v := v.(type) {
	case settings.List:
		out := make(settings.List, len(v))
		for i, item := range v {
			out[i] = stubHooks(item)
		}
		return out
	case settings.Table:
		out := make(settings.Table, 0, len(v))
		foreign := isHandler(v) && !Mentions(v, "heeler hook ")
		for _, f := range v {
			switch {
			case !foreign:
				f.Value = stubHooks(f.Value)
			case f.Name == "type":
				f.Value = settings.String("command")
			case f.Name == "url" || f.Name == "prompt" || f.Name == "server":
				f = settings.Field{Name: "command", Value: settings.String("exit 0")}
			case isCommandKey(f.Name):
				f.Value = settings.String("exit 0")
			case f.Name == "args" || f.Name == "headers" || f.Name == "env":
				continue
			}
			out = append(out, f)
		}
		return out
	}
	return v
}

func isCommandKey(name string) bool {
	return strings.HasPrefix(name, "command") || name == "bash" || name == "powershell" || name == "exec"
}

func isHandler(t settings.Table) bool {
	return slices.ContainsFunc(t, func(f settings.Field) bool {
		_, text := f.Value.(settings.String)
		return text && (isCommandKey(f.Name) || f.Name == "url" || f.Name == "prompt" || f.Name == "server")
	})
}

// stubServers makes every server in a table of MCP servers the given one.
func stubServers(stub settings.Value) func(settings.Value) settings.Value {
	return func(v settings.Value) settings.Value {
		servers, ok := v.(settings.Table)
		if !ok {
			return nil
		}
		out := make(settings.Table, len(servers))
		for i, f := range servers {
			out[i] = settings.Field{Name: f.Name, Value: stub}
		}
		return out
	}
}
