package kiro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// renderProfile returns the agent that holds the deny rules.
func renderProfile(p *client.Project) (client.Rendering, error) {
	for _, agent := range p.Content.Agents {
		if agent.Name == profileName {
			return client.Rendering{}, fmt.Errorf("%s: the agent name %q is taken by the profile that holds Kiro's deny rules; rename the agent", agent.Source, profileName)
		}
	}
	var rules settings.List
	carried := client.Hold(client.Denying(p.Policy), func(rule client.NativeRule) string {
		own := denials(rule)
		if rules = append(rules, own...); len(own) == 0 {
			return ""
		}
		return "file tools and plain commands only" + cmp.Or(client.If(rule.Predicate != "", "; wider by dry runs")...)
	})
	// The one allow. The built-in agent has it, and a profile inherits none, so
	// that without it Kiro could not even read.
	rules = append(rules, permission("fs_read", "allow", []string{"./**"}, nil)...)
	text := client.IndentedJSON(client.Table("name", profileName, "description", "The project's policy. "+client.Generated,
		"tools", settings.Strings("*"), "includeMcpJson", true, "permissions", client.Table("rules", rules)))
	return client.Rendering{Entries: []settings.Entry{client.File(profileFile, text, "Kiro's own deny rules do not hold")}, Carried: carried}, nil
}

func denials(rule client.NativeRule) settings.List {
	var commands []string
	for _, command := range rule.PlainCommands() {
		// "su*" would also stop sum.
		commands = append(commands, command, command+" *")
	}
	return slices.Concat(
		permission("fs_read", "deny", anchored(rule.Globs(rule.Read...)), excluded(rule, rule.Excepted.Read)),
		permission("fs_write", "deny", anchored(rule.Globs(rule.Write...)), excluded(rule, rule.Excepted.Write)),
		permission("shell", "deny", commands, nil), permission("web_fetch", "deny", rule.Fetch, nil), permission("mcp", "deny", rule.MCPTools("/"), nil))
}

// anchored keeps a file of the root from matching at any depth, as a bare name does.
func anchored(globs []string) []string {
	for i, glob := range globs {
		if !strings.Contains(glob, "/") {
			globs[i] = "./" + glob
		}
	}
	return globs
}

// excluded returns what is carved out of a rule. Any pattern of an exception may
// name a folder.
func excluded(rule client.NativeRule, excepted []string) []string {
	globs := rule.Globs(rule.Except...)
	for _, pattern := range excepted {
		globs = append(globs, rule.Globs(pattern, strings.TrimSuffix(pattern, "/")+"/")...)
	}
	return policy.Unique(globs)
}

// permission returns one rule, or none if it would match nothing.
func permission(capability, effect string, match, exclude []string) settings.List {
	return client.If[settings.Value](len(match) > 0, slices.Concat(client.Table("capability", capability, "match", settings.Strings(match...)),
		client.If(len(exclude) > 0, client.Table("exclude", settings.Strings(exclude...))...), client.Table("effect", effect)))
}
