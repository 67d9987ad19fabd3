package kiro

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// renderProfile returns the agent that holds the deny rules.
func renderProfile(p *policy.Policy) (string, []client.Carry) {
	var rules settings.List
	var carried []client.Carry
	for _, rule := range client.NativeRules(p) {
		own := denials(rule)
		rules = append(rules, own...)
		if len(own) > 0 && !slices.ContainsFunc(carried, func(c client.Carry) bool { return c.Rule == rule.ID }) {
			note := "file tools and plain commands only"
			if rule.Predicate != "" {
				note += "; wider by dry runs"
			}
			carried = append(carried, client.Carry{Rule: rule.ID, Layer: client.Native, Note: note})
		}
	}
	// The one allow. The built-in agent has it, and a profile inherits none, so
	// that without it Kiro could not even read.
	rules = append(rules, permission("fs_read", "allow", []string{"./**"}, nil))
	return client.IndentedJSON(settings.Table{
		{Name: "name", Value: settings.String(profileName)},
		{Name: "description", Value: settings.String("The project's policy. " + client.Generated)},
		{Name: "tools", Value: settings.Strings("*")},
		{Name: "includeMcpJson", Value: settings.Bool(true)},
		{Name: "permissions", Value: settings.Table{{Name: "rules", Value: rules}}},
	}), carried
}

func denials(rule client.NativeRule) settings.List {
	var list settings.List
	deny := func(capability string, match, exclude []string) {
		if len(match) > 0 && rule.Effect == action.Deny {
			list = append(list, permission(capability, "deny", match, exclude))
		}
	}
	deny("fs_read", anchored(rule.Globs(rule.Read...)), excluded(rule, rule.Excepted.Read))
	deny("fs_write", anchored(rule.Globs(rule.Write...)), excluded(rule, rule.Excepted.Write))
	var commands, tools []string
	for _, command := range rule.PlainCommands() {
		// "su*" would also stop sum.
		commands = append(commands, command, command+" *")
	}
	deny("shell", commands, nil)
	deny("web_fetch", rule.Fetch, nil)
	for _, pattern := range rule.MCP {
		if !strings.Contains(pattern, "/") {
			pattern += "/*"
		}
		tools = append(tools, pattern)
	}
	deny("mcp", tools, nil)
	return list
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

func permission(capability, effect string, match, exclude []string) settings.Table {
	rule := settings.Table{{Name: "capability", Value: settings.String(capability)}, {Name: "match", Value: settings.Strings(match...)}}
	if len(exclude) > 0 {
		rule = append(rule, settings.Field{Name: "exclude", Value: settings.Strings(exclude...)})
	}
	return append(rule, settings.Field{Name: "effect", Value: settings.String(effect)})
}
