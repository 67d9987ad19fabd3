package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// renderPolicy returns the rules for Gemini's policy engine.
func renderPolicy(p *client.Project) (string, []client.Carry) {
	var rules settings.List
	carried := client.Hold(client.Denials(p.Policy), func(rule client.NativeRule) (note string) {
		deny := func(tools, key, pattern any, holds string) {
			rules = append(rules, client.Table("toolName", tools, key, pattern, "decision", "deny", "priority", 999, "denyMessage", rule.Justification()))
			note = cmp.Or(note, holds)
		}
		const paths = "file tools, by the path as written; in an absolute path only by the file's name; " +
			"where a pattern has exceptions, only the usual files of a built-in one"
		for _, pattern := range pathPatterns(rule, rule.Read) {
			deny(readTool, "argsPattern", pattern, paths)
		}
		for _, pattern := range pathPatterns(rule, rule.Write) {
			deny(settings.Strings(writeTool, editTool), "argsPattern", pattern, paths)
		}
		if prefixes := rule.PlainCommands(); len(prefixes) > 0 {
			deny(shellTool, "commandPrefix", settings.Strings(prefixes...), "plain commands only")
		}
		return note
	})
	text := "# " + client.Generated + "\n# These rules see only plain commands, and paths as written. The guard judges the rest.\n"
	if len(rules) > 0 {
		text += "\n" + settings.TOML(client.Table("rule", rules))
	}
	return text, carried
}

// Gemini matches a regular expression against a call's arguments as JSON. Newer
// versions take RE2 alone, which cannot look ahead, so nothing can be excepted. All
// drop one that is longer than maxPattern, or in which a quantifier follows a group,
// so an optional part is written as an empty alternative.
const (
	maxPattern = 2048
	argument   = `"file_path":"`
	name       = `[^"/\\]*`
	// plain passes over Windows paths and detours, which would be misread. It takes
	// two dots, but not in a row.
	plain      = `[^"\\.:]*(|\.[^"\\.:]+)(|\.[^"\\.:]+)`
	anyFolders = `(|` + plain + `/)`
)

// pathPatterns returns expressions for the paths of a rule. A relative path
// starts at the project root; in an absolute one the root cannot be told.
func pathPatterns(rule client.NativeRule, paths []string) []string {
	var atRoot, anywhere, names []string
	for _, glob := range rule.Globs(paths...) {
		rest, unanchored := strings.CutPrefix(glob, "**/")
		switch part, ok := expression(rest); {
		case !ok || strings.HasPrefix(glob, "~/"): // the file tools do not leave the project
		case rule.Core && strings.HasPrefix(glob, policy.Dir+"/"):
			// The policy's own files are protected at any depth, so also in an absolute path.
			atRoot, names = append(atRoot, part), append(names, part)
		case !unanchored:
			atRoot = append(atRoot, part)
		case rule.Core || !strings.Contains(rest, "/"):
			// A folder of that name may as well lie above the project.
			short, _ := expression(strings.Replace(strings.Replace(rest, "/**/", "/", 1), "/**", "/*", 1))
			anywhere, names = append(anywhere, part), append(names, short)
		default:
			anywhere = append(anywhere, part)
		}
	}
	const relative = argument + `(|\./)`
	return slices.Concat(alternatives(relative, atRoot), alternatives(relative+`(|\.?[^"/\\.:]`+plain+`/)`, anywhere), alternatives(argument+`/(|[^"]*/)`, names))
}

// alternatives joins the parts behind head, in as few expressions as fit.
func alternatives(head string, parts []string) []string {
	var out []string
	open := false
	for _, part := range parts {
		switch last := len(out) - 1; {
		case open && len(out[last])+len(part) < maxPattern:
			out[last] = strings.TrimSuffix(out[last], ")") + "|" + part + ")"
		case len(head)+len(part)+2 <= maxPattern:
			out, open = append(out, head+"("+part+")"), true
		}
	}
	return out
}

// expression translates a glob up to the end of the path, or reports false for one
// with classes, braces, or characters that JSON escapes.
func expression(glob string) (string, bool) {
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	wildcards := strings.NewReplacer(`\*\*/`, anyFolders, `\*`, name, `\?`, `[^"/\\]`)
	return wildcards.Replace(regexp.QuoteMeta(glob)) + `"`, !strings.ContainsAny(glob, `[]{}\"`)
}
