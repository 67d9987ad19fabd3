package isolate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"heeler/internal/client"
	"heeler/internal/settings/jsondoc"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/tomldoc"
	"heeler/internal/settings/value"
)

// NewSetup returns a setup for scratch folders, enough for a driver's Disarm.
func NewSetup(project, home, heeler string, tools []string) *client.Setup {
	tools = append([]string{ReadTool, WriteTool}, tools...)
	getenv := func(name string) string {
		return map[string]string{"PATH": strings.Join(SystemPath(), string(os.PathListSeparator))}[name]
	}
	return &client.Setup{
		Project: project, Home: home, Dir: project, Disk: client.NewWorkstation(project, project, getenv).Disk,
		MCP: append([]string{heeler, HelperCommand, "mcp"}, tools...),
	}
}

// Apply makes a driver's edits, and refuses any outside the scratch folders.
func Apply(setup *client.Setup, edits []client.Edit) error {
	for _, e := range edits {
		if !slices.ContainsFunc([]string{setup.Project, setup.Home, setup.Cache}, func(dir string) bool {
			rel, err := filepath.Rel(dir, e.Path)
			return dir != "" && err == nil && filepath.IsLocal(rel)
		}) {
			return fmt.Errorf("the driver wants to change %s, which is outside the scratch folders", e.Path)
		}
		if err := apply(e); err != nil {
			return fmt.Errorf("cannot prepare %s: %w", e.Path, err)
		}
	}
	return nil
}

func apply(e client.Edit) error {
	switch {
	case len(e.Key) == 0 && e.Remove:
		return os.RemoveAll(e.Path)
	case len(e.Key) == 0:
		return WriteFile(e.Path, e.Text)
	}
	data, err := os.ReadFile(e.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	doc, ok := parse(e.Path, data)
	if !ok {
		return nil
	}
	if _, present := doc.Get(e.Key); present {
		doc.Cut(e.Key)
	} else if e.Remove {
		return nil
	}
	if !e.Remove {
		if obstacle := doc.Obstacle(e.Key); obstacle != nil {
			doc.Cut(obstacle)
		}
		doc.Add(e.Key, e.Value, "")
	}
	if data, err = doc.Bytes(); err != nil {
		return err
	}
	return WriteFile(e.Path, string(data))
}

type document interface {
	Get(key []string) (value.Value, bool)
	Obstacle(key []string) []string
	Add(key []string, v value.Value, comment string)
	Cut(key []string) []splice.Cut
	Bytes() ([]byte, error)
}

func parse(path string, data []byte) (document, bool) {
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		doc, err := tomldoc.Parse(data, &splice.Notes{})
		return doc, err == nil
	}
	doc, err := jsondoc.Parse(data, &splice.Notes{})
	return doc, err == nil
}

// WriteFile writes a scratch file, and makes the folders above it.
func WriteFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

// WriteProgram writes a scratch file that can be run.
func WriteProgram(path, text string) error {
	// A process forked while the file is open for writing would keep it busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return errors.Join(WriteFile(path, text), os.Chmod(path, 0o755))
}
