package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Config is a client's settings file, for looking things up. One that is absent
// or unreadable holds nothing.
type Config struct {
	Path string
	// Data is the file as it is on disk; nil if there is none.
	Data []byte
	// Err says why a file that exists could not be read.
	Err      error
	settings *settings.Settings
}

// Files reads a repository, by paths from its root, or a workstation's Disk.
type Files interface {
	Read(path string) ([]byte, error)
}

// ReadConfig reads a TOML or JSON file, by its extension.
func ReadConfig(from Files, path string) Config {
	c := Config{Path: path}
	if c.Data, c.Err = from.Read(path); c.Err == nil {
		c.settings, c.Err = settings.ReadSettings(path, c.Data)
	} else if errors.Is(c.Err, fs.ErrNotExist) {
		c.Err = nil
	}
	return c
}

// Get returns the value at a key, or nil.
func (c Config) Get(key ...string) settings.Value {
	if c.settings == nil {
		return nil
	}
	v, _ := c.settings.Get(key...)
	return v
}

// Line returns where a key stands, or 0.
func (c Config) Line(key ...string) int {
	if c.settings == nil || strings.HasSuffix(c.Path, ".md") {
		return 0
	}
	return c.settings.Line(key...)
}

// Text returns the string at a key, or "".
func (c Config) Text(key ...string) string {
	s, _ := c.Get(key...).(settings.String)
	return string(s)
}

// Is reports whether the key is set to the boolean.
func (c Config) Is(want bool, key ...string) bool {
	b, ok := c.Get(key...).(settings.Bool)
	return ok && bool(b) == want
}

// Table returns the table at a key, or nil.
func (c Config) Table(key ...string) settings.Table {
	t, _ := c.Get(key...).(settings.Table)
	return t
}

// List returns the array at a key, or nil.
func (c Config) List(key ...string) settings.List {
	l, _ := c.Get(key...).(settings.List)
	return l
}

// Sources returns a Source for each field of the table at a key, or each text in
// the list there.
func (c Config) Sources(kind string, key ...string) []Source {
	var sources []Source
	fields := slices.Clone(c.Table(key...))
	for _, item := range c.List(key...) {
		table, _ := item.(settings.Table)
		fields = append(fields, If(kind == "mcp", table...)...)
	}
	for _, field := range fields {
		sources = append(sources, Source{kind, c.Path, field.Name, strings.Join(key, "\x00")})
	}
	for _, name := range c.Texts(key...) {
		sources = append(sources, Source{Kind: kind, Path: c.Path, Name: name})
	}
	return sources
}

// Field returns the value of a field of v, or nil if v is no table or lacks it.
func Field(v settings.Value, key ...string) settings.Value {
	table, _ := v.(settings.Table)
	field, _ := table.Get(key...)
	return field
}

// Mentions reports whether any string in v contains the text.
func Mentions(v settings.Value, text string) bool {
	switch v := v.(type) {
	case settings.String:
		return strings.Contains(string(v), text)
	case settings.List:
		return slices.ContainsFunc(v, func(item settings.Value) bool { return Mentions(item, text) })
	case settings.Table:
		return slices.ContainsFunc(v, func(f settings.Field) bool { return Mentions(f.Value, text) })
	}
	return false
}

// Equal reports whether two values are the same but for the order of fields.
func Equal(a, b settings.Value) bool {
	switch a := a.(type) {
	case settings.List:
		b, ok := b.(settings.List)
		return ok && slices.EqualFunc(a, b, Equal)
	case settings.Table:
		b, ok := b.(settings.Table)
		return ok && len(a) == len(b) &&
			!slices.ContainsFunc(a, func(f settings.Field) bool { return !Equal(f.Value, Field(b, f.Name)) })
	}
	return a == b
}

// NotPlainJSON says why a strict parser would refuse the file, or returns "".
func (c Config) NotPlainJSON() string {
	switch {
	case c.Data == nil || json.Valid(c.Data):
		return ""
	case json.Valid(fsys.Normalize(c.Data)):
		return "it starts with a byte order mark"
	}
	return "it is not plain JSON, without comments or trailing commas"
}

// TextOf returns the string in a field of v, or "".
func TextOf(v settings.Value, key ...string) string {
	s, _ := Field(v, key...).(settings.String)
	return string(s)
}

// Committed reads a file only if a fresh clone could have it, as Inspect must.
func (p *Project) Committed(path string) Config {
	if !slices.Contains(p.Files.Paths(), path) {
		return Config{Path: path}
	}
	return ReadConfig(p.Files, path)
}

// Nested returns the files with the path in subfolders that have no policy of
// their own.
func (p *Project) Nested(path string) []string {
	return slices.DeleteFunc(slices.Clone(p.Files.Paths()), func(file string) bool {
		dir, ok := strings.CutSuffix(file, "/"+path)
		return !ok || p.Files.Exists(dir+"/"+policy.File)
	})
}

// IndentedJSON returns a value as the text of a whole JSON file.
func IndentedJSON(v settings.Value) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(settings.JSON(v)), "", "  ") // settings.JSON is always valid
	return out.String() + "\n"
}

// Texts returns the strings in the list at a key.
func (c Config) Texts(key ...string) []string {
	var texts []string
	for _, item := range c.List(key...) {
		text, ok := item.(settings.String)
		texts = append(texts, If(ok, string(text))...)
	}
	return texts
}
