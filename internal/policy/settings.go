package policy

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/match"
	"heeler/internal/version"
)

// settings lays a file's settings over those beneath it.
func (f *folder) settings(doc *document) {
	if version.Compare(doc.Requires, f.Requires) > 0 {
		f.Requires = doc.Requires
	}
	f.Clients = union(f.Clients, doc.Clients)
	f.SkipSkills, f.SkipAgents = union(f.SkipSkills, doc.Skills.Exclude), union(f.SkipAgents, doc.Agents.Exclude)
	f.Signoffs = append(f.Signoffs, doc.Signoffs...)
	f.Project = Project{
		Test: cmp.Or(doc.Project.Test, f.Project.Test), Build: cmp.Or(doc.Project.Build, f.Project.Build),
		Lint: cmp.Or(doc.Project.Lint, f.Project.Lint), SecurityContact: cmp.Or(doc.Project.SecurityContact, f.Project.SecurityContact),
	}
	if doc.OnMissing == Warn && f.OnMissing == Block {
		f.overrule(doc, Spot{Key: "on_missing"}, `on_missing = "warn"`)
	} else {
		f.OnMissing = cmp.Or(doc.OnMissing, f.OnMissing)
	}
	f.sandbox(doc)
	f.confinement(doc)
	f.modePaths(doc)
	if doc.Network != nil {
		f.Network = &AllowList{f.narrow(doc, Spot{Table: "network", Key: "allow"}, doc.Network.Allow, &f.hostsSet,
			func(host string) bool { return match.AnyHost(f.Network.Allow, host) })}
	}
	f.servers(doc)
	f.minimal(doc)
	f.Install = cmp.Or(strings.TrimSpace(doc.Install), f.Install)
	if tools := doc.MCPTable.list(); tools != nil {
		f.MCP = &AllowList{f.narrow(doc, Spot{Table: "mcp", Key: "allow"}, tools.Allow, &f.toolsSet, f.MCP.coversTools)}
	}
}

// coversTools reports whether the list allows all that an MCP pattern names.
func (l *AllowList) coversTools(pattern string) bool {
	server, tool, _ := strings.Cut(pattern, "/")
	return match.AnyTool(l.Entries(), server, cmp.Or(tool, "*"))
}

func (f *folder) sandbox(doc *document) {
	if level := doc.Sandbox.Level; level != "" && level.Below(f.Sandbox.Level) {
		f.overrule(doc, Spot{Table: "sandbox", Key: "level"}, `level = "`+string(level)+`"`)
	} else {
		f.Sandbox.Level = cmp.Or(level, f.Sandbox.Level)
	}
	if open := doc.Sandbox.Network; open != nil && *open && f.networkClosed {
		f.overrule(doc, Spot{Table: "sandbox", Key: "network"}, "network = true")
	} else if open != nil {
		f.Sandbox.Network, f.networkClosed = *open, !*open
	}
	if doc.Sandbox.Writable != nil {
		f.Sandbox.Writable = f.narrow(doc, Spot{Table: "sandbox", Key: "writable"}, *doc.Sandbox.Writable, &f.writableSet,
			func(path string) bool { return slices.Contains(f.Sandbox.Writable, path) })
	}
}

// narrow returns the part of a list that the layers beneath permit.
func (f *folder) narrow(doc *document, at Spot, list []string, set *bool, permitted func(string) bool) []string {
	var kept []string
	for _, item := range list {
		if !*set || permitted(item) {
			kept = append(kept, item)
		} else {
			f.overrule(doc, at, `"`+item+`"`)
		}
	}
	*set = true
	return kept
}

func (f *folder) overrule(doc *document, at Spot, what string) {
	if len(f.Overruled) < maxErrors {
		f.Overruled = append(f.Overruled, doc.errorf(at, "%s has no effect, because a preset or an extended policy is stricter", what))
	}
}

// spareOwnFiles refuses a writable path that would lift a core rule for scripts,
// with no approver. The packs keep hooks and config closed in ".git" itself.
func (f *folder) spareOwnFiles(r *report) {
	for _, written := range f.Sandbox.Writable {
		opened := plainPath(written)
		folder := match.Fold(opened) + "/"
		if opened != ".git" && slices.ContainsFunc(f.Rules, func(rule Rule) bool {
			return rule.ID == OwnFiles && slices.ContainsFunc(rule.Write, func(pattern string) bool {
				own := match.Fold(strings.Trim(pattern, "/")) + "/"
				return strings.HasPrefix(own, folder) || strings.HasPrefix(folder, own)
			})
		}) {
			r.addf(Spot{Table: "sandbox", Key: "writable"}, "%q would let scripts change files that %s protects; name a narrower folder", opened, OwnFiles)
		}
	}
}

// Below reports whether l holds less than other.
func (l Level) Below(other Level) bool {
	order := []Level{Off, Standard, Strict}
	return slices.Index(order, l) < slices.Index(order, other)
}
