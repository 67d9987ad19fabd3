package client

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Brings says what a repository can make a client run, read or permit. Its patterns
// are parted by spaces, and start at the project root. "file#key" is a dotted key
// of a settings file, or of a Markdown file's front matter.
type Brings struct {
	// Servers holds tables of MCP servers, and Hooks tables of hooks or whole programs.
	Servers, Hooks string
	// Skills holds the first file of each skill, and Texts all that instructs.
	Skills, Texts string
	Settings      []Watched
	// Outside adds to User.Loads the hooks, servers and skills of plugins and managed files.
	Outside Loads
	// Pin returns the entries that keep a server from starting unless the policy pins
	// it. Unpinned names those that the repository's own files define.
	Pin func(p *Project, unpinned []string) []settings.Entry
}

// Watched is a row that says which changes to some settings files permit more.
type Watched struct {
	Files string
	// Opens holds the dotted keys below which a new value or item does, and Closes
	// those below which a lost one does.
	Opens, Closes string
	// Ranks holds a key with its values as JSON, from the strictest to the loosest, with
	// "|" between equals. "-" stands for none, and a value that is not listed is the loosest.
	Ranks []string
}

// Place is a file, or a key in one.
type Place struct {
	File string
	Key  []string
}

// Steering reports whether a file could be one that steers a client, which rules out
// most of a large repository cheaply.
func Steering(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(file, ".") || strings.Contains(file, "/.") || strings.HasPrefix(name, "opencode.") ||
		strings.HasPrefix(name, "AGENT") || strings.HasPrefix(name, "CLAUDE") || strings.HasPrefix(name, "GEMINI")
}

// Places returns where the patterns lead among the files.
func Places(patterns string, files ...string) []Place {
	var places []Place
	for pattern := range strings.FieldsSeq(patterns) {
		glob, dotted, _ := strings.Cut(pattern, "#")
		for _, file := range files {
			if doublestar.MatchUnvalidated(glob, file) {
				places = append(places, Place{file, If(dotted != "", strings.Split(dotted, ".")...)})
			}
		}
	}
	return places
}

// ReadDeclarations is ReadConfig that also reads a Markdown file's front matter.
func ReadDeclarations(from Files, file string) Config {
	if path.Ext(file) != ".md" {
		return ReadConfig(from, file)
	}
	c := Config{Path: file}
	c.Data, _ = from.Read(file) // nor can the client read it
	front, _, _ := content.SplitFrontMatter(string(fsys.Normalize(c.Data)))
	// Few have these keys, and many that lack them are not quite YAML.
	if !slices.ContainsFunc([]string{"mcpServers", "mcp-servers", "mcp_servers", "hooks"}, func(key string) bool { return strings.Contains(front, key) }) {
		return c
	}
	// Aliases can make a short text endless.
	if slices.ContainsFunc(lexer.Tokenize(front), func(t *token.Token) bool { return t.Type == token.AliasType }) {
		c.Err = errors.New("its front matter has a YAML alias")
		return c
	}
	text, err := yaml.YAMLToJSON([]byte(front))
	if c.Err = err; err == nil {
		c.settings, c.Err = settings.ReadSettings("front.json", text)
	}
	return c
}

// Declared is an MCP server, as a settings file defines it.
type Declared struct {
	policy.Server
	File  string
	Line  int
	Value settings.Value
}

// Servers returns the servers in the table, or the list of tables, at a key. An
// entry that names neither a program nor a URL only adjusts one from elsewhere.
func (c Config) Servers(key ...string) []Declared {
	fields := slices.Clone(c.Table(key...))
	for _, item := range c.List(key...) {
		table, _ := item.(settings.Table)
		fields = append(fields, table...)
	}
	var servers []Declared
	for _, f := range fields {
		s := policy.Server{Name: f.Name}
		// Where there are several, each client has its own favourite.
		s.URL = strings.Join(policy.Unique(slices.Concat(words(f.Value, "url"), words(f.Value, "httpUrl"), words(f.Value, "serverUrl"))), " ")
		if line := words(f.Value, "command"); len(line) > 0 {
			s.Command, s.Args = line[0], append(slices.Clone(line[1:]), words(f.Value, "args")...)
		}
		if s.URL+s.Command != "" {
			servers = append(servers, Declared{s, c.Path, c.Line(append(slices.Clip(key), f.Name)...), f.Value})
		}
	}
	return servers
}

// words returns a field that is a string or a list.
func words(v settings.Value, field string) []string {
	list, isList := Field(v, field).(settings.List)
	if !isList {
		return If(TextOf(v, field) != "", TextOf(v, field))
	}
	all := make([]string, len(list))
	for i, item := range list {
		all[i] = settings.JSON(item)
		if text, ok := item.(settings.String); ok {
			all[i] = string(text)
		}
	}
	return all
}

// Runs returns what each hook in a value runs or calls.
func Runs(v settings.Value) []string {
	var all []string
	switch v := v.(type) {
	case settings.List:
		for _, item := range v {
			all = append(all, Runs(item)...)
		}
	case settings.Table:
		for _, f := range v {
			if text, ok := f.Value.(settings.String); ok && isHandler(settings.Table{f}) {
				return []string{strings.Join(append([]string{string(text)}, words(v, "args")...), " ")}
			}
			all = append(all, Runs(f.Value)...)
		}
	}
	return all
}

// Steered returns the repository's files that could steer a client, without those of
// subfolders that have a policy of their own, and without other people's code.
func (p *Project) Steered() []string { return p.OwnOf(p.Files.Paths()) }

// OwnOf is Steered for the files given.
func (p *Project) OwnOf(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		if !Steering(file) {
			return true
		}
		// Below a client's folder, such names are those of a skill's own folders.
		for dir := path.Dir(strings.SplitN("/"+file, "/.", 2)[0] + "/x"); dir != "/"; dir = path.Dir(dir) {
			if slices.Contains([]string{"vendor", "node_modules", "third_party", "testdata", "fixtures"}, path.Base(dir)) || p.Files.Exists(dir[1:]+"/"+policy.File) {
				return true
			}
		}
		return false
	})
}

// Declared returns the servers that the files define for the client.
func (s *Spec) Declared(from Files, files []string) []Declared {
	var servers []Declared
	for _, place := range Places(s.Brings.Servers, files...) {
		servers = append(servers, ReadDeclarations(from, place.File).Servers(place.Key...)...)
	}
	return servers
}

func (s *Spec) pins(p *Project) []settings.Entry {
	if s.Brings.Pin == nil || len(p.Policy.Servers) == 0 || p.Policy.Observe {
		return nil
	}
	var unpinned []string
	for _, server := range s.Declared(p.Files, p.Steered()) {
		unpinned = append(unpinned, If(!p.Policy.Admits(server.Server), server.Name)...)
	}
	return s.Brings.Pin(p, policy.Unique(unpinned))
}

// AllowedServers returns the pins in the form that Claude Code introduced.
func AllowedServers(pins []policy.Server) settings.List {
	var list settings.List
	for _, pin := range pins {
		item := Table("serverUrl", pin.URL)
		if pin.URL == "" {
			item = Table("serverCommand", settings.Strings(pin.Words()...))
		}
		if !slices.ContainsFunc(list, func(known settings.Value) bool { return Equal(known, item) }) {
			list = append(list, item)
		}
	}
	return list
}
