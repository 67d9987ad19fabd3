package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Server is an [[mcp.server]]: the pin of an MCP server. Another command or URL
// under its name is a different server.
type Server struct {
	Name    string   `toml:"name"`
	URL     string   `toml:"url"`
	Command string   `toml:"command"`
	Args    []string `toml:"args"`
}

// mcpTable is [mcp] as written.
type mcpTable struct {
	Allow   *[]string `toml:"allow"`
	Servers []Server  `toml:"server"`
}

// list returns the allow list. Pins alone make none, so they leave the rule off.
func (t *mcpTable) list() *AllowList {
	switch {
	case t == nil || t.Allow == nil && len(t.Servers) > 0:
		return nil
	case t.Allow == nil:
		return &AllowList{}
	}
	return &AllowList{*t.Allow}
}

func (t *mcpTable) servers() []Server {
	if t == nil {
		return nil
	}
	return t.Servers
}

// Words returns the command line. Without args, the command is all of it.
func (s Server) Words() []string {
	if s.Args == nil {
		return strings.Fields(s.Command)
	}
	return append([]string{s.Command}, s.Args...)
}

// Is reports whether two servers have the same name, and the same command line or URL.
func (s Server) Is(other Server) bool {
	return s.Name == other.Name && s.URL == other.URL && slices.Equal(s.Words(), other.Words())
}

// Target returns the command line or the URL.
func (s Server) Target() string { return strings.TrimSpace(strings.Join(s.Words(), " ") + " " + s.URL) }

// Admits reports whether a server may start: any may until one is pinned.
func (p *Policy) Admits(s Server) bool {
	return len(p.Servers) == 0 || slices.ContainsFunc(p.Servers, s.Is)
}

func pinAt(i int) Spot { return Spot{Table: "mcp.server", Index: i} }

func (r *report) servers(d *document) {
	for i, s := range d.MCPTable.servers() {
		switch at := pinAt(i); {
		case d.Version == 1:
			r.addf(at, "[[mcp.server]] needs policy version 2; run `heeler upgrade` first")
		case strings.TrimSpace(s.Name) == "":
			r.addf(at, `this [[mcp.server]] needs the "name" that the clients' settings give it`)
		case (s.URL == "") == (strings.TrimSpace(s.Command) == "") || s.URL != "" && s.Args != nil:
			r.addf(at, `server %q needs either a "url", or a "command" with its "args"`, s.Name)
		case strings.Contains(s.URL, "*"):
			r.addf(at.with("url"), "a pin takes no wildcard; write the whole URL of server %q", s.Name)
		}
	}
}

// servers lays a file's pins over those beneath, which it can only narrow.
func (f *folder) servers(doc *document) {
	var kept []Server
	for i, s := range doc.MCPTable.servers() {
		if f.Admits(s) {
			kept = append(kept, s)
		} else {
			f.overrule(doc, pinAt(i), "the pin of "+strconv.Quote(s.Name))
		}
	}
	if kept != nil {
		f.Servers = kept
	}
}

func (c *comparison) servers() {
	if len(c.Servers) == 0 && len(c.old.Servers) > 0 {
		c.addf(Spot{}, "the pins are dropped, so any MCP server may start")
	}
	for _, doc := range c.docs {
		for i, s := range doc.MCPTable.servers() {
			if c.Admits(s) && !c.old.Admits(s) {
				c.found = append(c.found, doc.errorf(pinAt(i), "the pin of MCP server %s is new or changed", s.Name))
			}
		}
	}
}

// Pin returns the lines that pin the server, with quote for its texts.
func (s Server) Pin(quote func(string) string) string {
	lines := "[[mcp.server]]\nname = " + quote(s.Name)
	if s.URL != "" {
		return lines + "\nurl = " + quote(s.URL)
	}
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = quote(arg)
	}
	return fmt.Sprintf("%s\ncommand = %s\nargs = [%s]", lines, quote(s.Command), strings.Join(args, ", "))
}
