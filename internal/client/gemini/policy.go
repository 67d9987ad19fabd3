package gemini

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/match"
	"heeler/internal/settings"
)

// renderPolicy returns the rules for Gemini's policy engine.
func renderPolicy(p *client.Project) (string, []client.Carry) {
	var rules settings.List
	carried := client.Hold(client.Denying(p.Policy), func(rule client.NativeRule) (note string) {
		deny := func(tools, key, pattern any, holds string) {
			rules = append(rules, client.Table("toolName", tools, key, pattern, "decision", "deny", "priority", 999, "denyMessage", rule.Justification()))
			note = cmp.Or(note, holds)
		}
		const paths = "file tools, by the path as written; in an absolute path only by the file's name"
		for _, pattern := range pathPatterns(rule, rule.Read, rule.Excepted.Read) {
			deny(readTool, "argsPattern", pattern, paths)
		}
		for _, pattern := range pathPatterns(rule, rule.Write, rule.Excepted.Write) {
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

// Gemini matches a regular expression against a call's arguments as JSON. It
// drops one that is longer than maxPattern, or in which a quantifier follows a
// group, so an optional part is written as an empty alternative.
const (
	maxPattern = 2048
	anyFolders = `(|[^"]*/)`
	// plainPath passes over Windows paths and detours, which it would misread.
	plainPath = `"file_path":"(?![^"]*(\\|\.\./))`
)

// pathPatterns returns expressions for the paths of a rule. A relative path
// starts at the project root; in an absolute one the root cannot be told.
func pathPatterns(rule client.NativeRule, paths, excepted []string) []string {
	head := plainPath
	if except := slices.Concat(rule.Except, excepted); len(except) > 0 {
		var parts []string
		for _, pattern := range except {
			// The policy ignores case, and only a core rule may be wider than it.
			part, ok := expression(match.ParseGlob(pattern), !rule.Core)
			if !ok {
				return nil
			}
			parts = append(parts, part)
		}
		head += `(?!` + anyFolders + `(` + strings.Join(parts, "|") + `)["/])`
	}
	var atRoot, anywhere, names []string
	for _, pattern := range paths {
		g := match.ParseGlob(pattern)
		part, ok := expression(g, false)
		end := `["/]`
		if g.DirOnly {
			end = `/`
		}
		switch {
		case !ok || g.Home: // the file tools do not leave the project
		case g.Anchored:
			atRoot = append(atRoot, part+end)
		case !g.DirOnly:
			anywhere, names = append(anywhere, part+end), append(names, part+`"`)
		case rule.Core:
			anywhere, names = append(anywhere, part+end), append(names, part+`/[^"/]*"`)
		default:
			anywhere = append(anywhere, part+end)
		}
	}
	const relative = `(?!/|\w:)`
	return slices.Concat(alternatives(head+relative+`(|\./)`, atRoot), alternatives(head+relative+anyFolders, anywhere), alternatives(head+`/`+anyFolders, names))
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

// expression translates a glob, or reports false for one with classes, braces,
// or characters that JSON escapes.
func expression(g match.Glob, foldCase bool) (string, bool) {
	if strings.ContainsAny(g.Text, `[]{}\"`) {
		return "", false
	}
	var b strings.Builder
	segments := strings.Split(g.Text, "/")
	for i, segment := range segments {
		last := i == len(segments)-1
		switch {
		case segment == "**" && !last:
			b.WriteString(anyFolders)
			continue
		case segment == "**":
			segment = "*"
		}
		for _, r := range segment {
			lower, upper := strings.ToLower(string(r)), strings.ToUpper(string(r))
			switch {
			case r == '*':
				b.WriteString(`[^"/]*`)
			case r == '?':
				b.WriteString(`[^"/]`)
			case foldCase && lower != upper:
				b.WriteString("[" + lower + upper + "]")
			default:
				b.WriteString(regexp.QuoteMeta(string(r)))
			}
		}
		if !last {
			b.WriteByte('/')
		}
	}
	return b.String(), true
}
