package audit

import (
	"bytes"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/secret"
	"heeler/internal/settings"
)

// declared returns the MCP servers that the files define, each once. A client that
// the policy does not name starts its servers too.
func declared(from client.Files, files []string) []client.Declared {
	var all []client.Declared
	seen := map[[3]string]bool{}
	for _, pack := range registry.All() {
		for _, server := range pack.Declared(from, files) {
			if key := [3]string{server.File, server.Name, server.Target()}; !seen[key] {
				seen[key], all = true, append(all, server)
			}
		}
	}
	return all
}

// pinLines returns the lines that pin a server, unless they would repeat a credential.
func pinLines(s policy.Server) string {
	if len(secret.Search(s.Target())) > 0 {
		return "# " + s.Name + " has a credential in its command or URL; move that into a variable first."
	}
	return s.Pin(func(text string) string { return settings.JSON(settings.String(text)) })
}

func unpinned(severity finding.Severity, pol *policy.Policy, s policy.Server) finding.Finding {
	f := finding.New(severity, "server-unpinned", "MCP server %s is not pinned", s.Name)
	if i := slices.IndexFunc(pol.Servers, func(pin policy.Server) bool { return pin.Name == s.Name }); i >= 0 {
		f = finding.New(severity, "server-changed", "%s", secret.Redact("MCP server "+s.Name+" is `"+s.Target()+"`, and is pinned as `"+pol.Servers[i].Target()+"`"))
	}
	return f.Fixed("Remove it, or have the policy's owner pin it in %s:\n%s", policy.File, pinLines(s))
}

// servers holds the repository's MCP servers against the pins, once there is one.
func servers(p *project.Project) (findings []finding.Finding) {
	if len(p.Policy.Servers) == 0 {
		return nil
	}
	files := p.Steered()
	// A client may be more lenient, and start what stands in such a file.
	for _, place := range client.Places(brought(func(b *client.Brings) string { return b.Servers }), files...) {
		f := finding.New(finding.Error, "server-unpinned", "this file does not parse, so its MCP servers cannot be held against the pins").At(place.File, 0).
			Fixed("Mend it. In front matter, quote a text that has a colon, and use no YAML alias.")
		if c := client.ReadDeclarations(p.Files, place.File); c.Err != nil && bytes.Contains(c.Data, []byte(strings.Join(place.Key, "."))) && !slices.Contains(findings, f) {
			findings = append(findings, f)
		}
	}
	for _, s := range declared(p.Files, files) {
		if !p.Policy.Admits(s.Server) {
			findings = append(findings, unpinned(finding.Error, p.Policy, s.Server).At(s.File, s.Line))
		}
	}
	return findings
}

// serversHere does so for the servers that only this workstation has.
func serversHere(pol *policy.Policy, loaded []client.Loaded) (findings []finding.Finding) {
	for _, item := range loaded {
		if item.Server != nil && item.Origin != client.FromRepository && !pol.Admits(*item.Server) {
			findings = append(findings, unpinned(finding.Warning, pol, *item.Server).At(item.Path, 0))
		}
	}
	return findings
}

// Pinnable shows the lines that would pin the repository's servers, where none is pinned.
func Pinnable(p *project.Project) []finding.Finding {
	var names, lines []string
	for _, s := range declared(p.Files, p.Steered()) {
		names, lines = append(names, s.Name), append(lines, pinLines(s.Server))
	}
	return client.If(names != nil && len(p.Policy.Servers) == 0 && p.Policy.Version >= 2,
		finding.New(finding.Notice, "server-unpinned", "any MCP server may start, since none is pinned; the repository has %s", strings.Join(policy.Unique(names), ", ")).
			Fixed("To allow only these, add to %s:\n%s", policy.File, strings.Join(policy.Unique(lines), "\n")))
}
