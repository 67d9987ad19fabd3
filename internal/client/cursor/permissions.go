package cursor

import (
	"strings"

	"heeler/internal/client"
	"heeler/internal/match"
	"heeler/internal/settings"
)

// renderDenials writes the CLI's deny rules, and the secrets into .cursorignore,
// which also binds the editor and the search tool.
func renderDenials(p *client.Project) (client.Rendering, error) {
	var list client.DenyList
	var ignored strings.Builder
	for _, rule := range client.Denials(p.Policy) {
		for _, pattern := range rule.Read {
			list.Add(rule, "Read(%s)", pathPatterns(rule, pattern)...)
			ignored.WriteString(ignoreLine(pattern))
		}
		for _, pattern := range rule.Write {
			list.Add(rule, "Write(%s)", pathPatterns(rule, pattern)...)
		}
		for _, command := range rule.PlainCommands() {
			// A colon would part the command from its arguments.
			if !strings.Contains(command, ":") {
				list.Add(rule, "Shell(%s)", command)
			}
		}
		list.Add(rule, "WebFetch(%s)", rule.Fetch...)
		list.Add(rule, "Mcp(%s)", rule.MCPTools(":")...)
	}
	r := client.Rendering{Entries: client.Items(permissionsFile, list.Items, "permissions", "deny"), Carried: list.Carried}
	for i, carry := range r.Carried {
		if rule := p.Policy.Rule(carry.Rule); rule.Core && len(rule.Read)+len(rule.Write) > 0 {
			r.Carried[i].Note += "; nothing in the home folder; wider in that a path matches at any depth"
		}
	}
	// The file must have this key, though it need allow nothing.
	if len(r.Entries) > 0 {
		r.Entries = append(r.Entries, settings.Entry{
			Path: permissionsFile, Kind: settings.Key, Key: []string{"permissions", "allow"}, Value: settings.List{}, Seed: true,
		})
	}
	if ignored.Len() > 0 {
		r.Entries = append(r.Entries, settings.Entry{Path: ignoreFile, Kind: settings.Block, Text: ignored.String()})
	}
	return r, nil
}

// pathPatterns translates a path pattern. Cursor is documented to start it at the
// workspace, but is reported to hold it against the absolute path, with a "*" that
// crosses folders. A leading "*" then matches too much, unless only a name follows:
// that is accepted for a core rule, while others keep the documented form.
func pathPatterns(rule client.NativeRule, pattern string) []string {
	g := match.ParseGlob(pattern)
	if g.Home {
		return nil
	}
	onlyName := !g.Anchored && !client.MayBeFolder(g) && !strings.ContainsAny(strings.TrimPrefix(g.Text, "*"), "*?[{")
	globs := rule.Globs(pattern)
	if !rule.Core && !onlyName {
		return globs
	}
	var patterns []string
	for _, glob := range globs {
		glob = strings.ReplaceAll("*/"+strings.TrimPrefix(glob, "**/"), "/**/*", "/*")
		patterns = append(patterns, glob, strings.ReplaceAll(glob, "/", `\`))
	}
	return patterns
}

func ignoreLine(pattern string) string {
	switch {
	case strings.HasPrefix(pattern, "~/") || strings.ContainsAny(pattern, "\r\n"):
		return ""
	case strings.HasPrefix(pattern, "./"):
		pattern = pattern[1:]
	case strings.HasPrefix(pattern, "#") || strings.HasPrefix(pattern, "!"):
		pattern = `\` + pattern
	}
	return pattern + "\n"
}
