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
	// under which it is wanted, and Tools are the tools that it offers.
	MCP, Servers, Tools []string
	Disk                Disk
}

// Without reports whether a layer is switched off.
func (r *Setup) Without(layer Layer) bool { return slices.Contains(r.Off, layer) }

// InProject returns the absolute form of a path from the project root.
func (r *Setup) InProject(path string) string {
	return filepath.Join(r.Project, filepath.FromSlash(path))
}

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

// Rewrite returns the edit that passes a setting through change, if it is there
// and comes out different; nil removes it. A file that cannot be parsed becomes one that is
// just as invalid but starts nothing, in case the client is more lenient.
func (r *Setup) Rewrite(path string, change func(settings.Value) settings.Value, key ...string) []Edit {
	file := ReadConfig(r.Disk, path)
	if file.Err != nil {
		return []Edit{{Path: path, Text: "{ the original cannot be parsed either\n"}}
	}
	old := file.Get(key...)
	if old == nil {
		return nil
	}
	changed := change(old)
	switch {
	case changed == nil:
		return []Edit{Remove(path, key...)}
	case Equal(changed, old):
		return nil
	}
	return []Edit{Set(path, changed, key...)}
}

// StubHooks is a change for Rewrite. Below a setting that holds hooks, it makes
// each handler that is not Heeler's a command that does nothing, in its place.
func StubHooks(v settings.Value) settings.Value {
	switch v := v.(type) {
	case settings.List:
		out := make(settings.List, len(v))
		for i, item := range v {
			out[i] = StubHooks(item)
		}
		return out
	case settings.Table:
		out := make(settings.Table, 0, len(v))
		foreign := isHandler(v) && !Mentions(v, "heeler hook ")
		for _, f := range v {
			switch {
			case !foreign:
				f.Value = StubHooks(f.Value)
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

// StubServers returns a change for Rewrite that makes every server in a table
// of MCP servers the given one.
func StubServers(stub settings.Value) func(settings.Value) settings.Value {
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

// Server returns the stub MCP server in the usual form, as command and args.
func (r *Setup) Server() settings.Table {
	return settings.Table{{Name: "command", Value: settings.String(r.MCP[0])}, {Name: "args", Value: settings.Strings(r.MCP[1:]...)}}
}
