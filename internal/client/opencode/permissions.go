package opencode

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

const deny = "deny"

// A permission's name is a pattern too, and Heeler's end in stars so that they
// are keys of their own. Under "bash" its denials would merge with the user's:
// those would set the order, and a plain "ask" of theirs would be lost. A new key
// leaves the user's as they are, and comes after them.
const (
	projectSuffix = "*"
	managedSuffix = "**"
)

func render(p *client.Project) (client.Rendering, error) {
	denials, carried := permissions(p, true)
	own := client.ReadConfig(p.Files, configFile).Text("$schema")
	entries := client.If(own == "" || own == schema, client.Key(configFile, "", settings.String(schema), "$schema"))
	for _, tool := range denials {
		entries = append(entries, client.Key(configFile, "OpenCode's own permissions do not hold the policy", tool.Value, "permission", tool.Name+projectSuffix))
	}
	return client.Rendering{Entries: entries, Carried: carried}, nil
}

// permissions returns the denials by permission. Without local, they are those that
// make sense in any project.
func permissions(p *client.Project, local bool) (settings.Table, []client.Carry) {
	var read, edit, bash, skill []string
	carried := client.Hold(client.Denying(p.Policy), func(rule client.NativeRule) string {
		reads, edits := pathPatterns(rule, rule.Read, rule.Excepted.Read), pathPatterns(rule, rule.Write, rule.Excepted.Write)
		read, edit = append(read, reads...), append(edit, edits...)
		commands := len(bash)
		for _, line := range rule.PlainCommands() {
			// OpenCode would fill in what stands between braces.
			bash = append(bash, client.If(!strings.Contains(line, "{"), line+" *")...)
		}
		if len(reads)+len(edits) > 0 {
			return "file tools, for the patterns that nothing is excepted from" + cmp.Or(client.If(rule.Core, "; a bare name also outside the project")...)
		}
		return cmp.Or(client.If(len(bash) > commands, "plain commands only")...)
	})
	for _, s := range p.Content.Skills {
		skill = append(skill, client.If(s.Writes && local, s.Name)...)
	}
	var table settings.Table
	for i, patterns := range [][]string{read, edit, bash, skill} {
		var denials settings.Table
		for _, pattern := range policy.Unique(patterns) {
			denials = append(denials, client.Table(pattern, deny)...)
		}
		table = append(table, client.If(len(denials) > 0, settings.Field{Name: []string{"read", "edit", "bash", "skill"}[i], Value: denials})...)
	}
	return table, carried
}

// pathPatterns translates the paths of a rule. An exception could only be written
// as an allow, so a pattern that meets one is left to the guard.
func pathPatterns(rule client.NativeRule, paths, excepted []string) []string {
	var patterns []string
	for _, path := range paths {
		for _, glob := range append(usualFiles(path), path) {
			patterns = append(patterns, translate(match.ParseGlob(glob), rule.Core)...)
		}
	}
	return slices.DeleteFunc(patterns, func(pattern string) bool {
		meets := func(except string) bool { return mayMeet(pattern, except) }
		// A core rule may cover the odd file too many, such as cacert.pem.
		lenient := rule.Core && !strings.HasSuffix(pattern, "*")
		return slices.ContainsFunc(excepted, meets) || !lenient && slices.ContainsFunc(rule.Except, meets)
	})
}

// usualFiles names what matters most under the built-in patterns that have
// exceptions.
func usualFiles(pattern string) []string {
	switch pattern {
	case ".env.*":
		return []string{".env.local", ".env.development", ".env.production"}
	case policy.Dir + "/":
		return []string{"/" + policy.File, "/" + policy.Dir + "/lock.json", "/" + client.WarnMarker}
	}
	return nil
}

// translate returns OpenCode's patterns for a glob, which are paths from the git
// root in which a star also matches slashes. One that starts with a star reaches
// "../" too, which only a core rule may.
func translate(g match.Glob, core bool) []string {
	text := g.Text
	if rest, ok := strings.CutPrefix(text, "**/"); ok {
		text, g.Anchored = rest, false
	}
	if dir, ok := strings.CutSuffix(text, "/**"); ok {
		text = dir + "/*"
	}
	middle := strings.TrimSuffix(text, "*")
	if !g.Anchored && core {
		middle = strings.TrimPrefix(middle, "*")
	}
	// Before a star, a space has a meaning of its own.
	if g.Home || middle == "" || strings.ContainsAny(middle, `*?[]{}\`) || strings.HasSuffix(text, " *") || strings.ContainsAny(text[:1], "~$") {
		return nil
	}
	forms := []string{text}
	if !g.Anchored && core && text[0] != '*' {
		forms = append(forms, "*/"+text)
	}
	var patterns []string
	for _, form := range forms {
		if !g.DirOnly {
			patterns = append(patterns, form)
		}
		// The core rules write a folder with a slash at its end.
		if g.DirOnly || !core && !strings.HasSuffix(form, "*") {
			patterns = append(patterns, form+"/*")
		}
	}
	return patterns
}

// mayMeet reports whether a pattern of OpenCode's may match a file that the glob
// covers. It looks only at how each starts and ends, and so errs towards yes.
func mayMeet(pattern, glob string) bool {
	g := match.ParseGlob(glob)
	if g.Home || !strings.Contains(pattern, "*") {
		return match.Path(glob, match.File(pattern))
	}
	forms := []string{g.Text, g.Text + "/*"}
	if !g.Anchored {
		forms = append(forms, "*/"+g.Text, "*/"+g.Text+"/*")
	}
	head, tail := ends(pattern)
	return slices.ContainsFunc(forms, func(form string) bool {
		h, t := ends(form)
		return (strings.HasPrefix(h, head) || strings.HasPrefix(head, h)) && (strings.HasSuffix(t, tail) || strings.HasSuffix(tail, t))
	})
}

// ends returns the text before a pattern's first wildcard, and after its last.
func ends(pattern string) (head, tail string) {
	const wildcards = `*?[]{}\`
	pattern = strings.ToLower(pattern)
	if first := strings.IndexAny(pattern, wildcards); first >= 0 {
		return pattern[:first], strings.TrimPrefix(pattern[strings.LastIndexAny(pattern, wildcards)+1:], "/")
	}
	return pattern, pattern
}
