package opencode

import (
	"slices"
	"strings"

	"heeler/internal/action"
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

// permissions returns the denials by permission. Rules that ask are left to the
// guard, where a grant can answer them. Without local, the denials are those that
// make sense in any project.
func permissions(p *client.Project, local bool) (settings.Table, []client.Carry) {
	var read, edit, bash, skill []string
	var carried []client.Carry
	for _, rule := range client.NativeRules(p.Policy) {
		if rule.Effect != action.Deny {
			continue
		}
		reads, edits := pathPatterns(rule, rule.Read, rule.Excepted.Read), pathPatterns(rule, rule.Write, rule.Excepted.Write)
		read, edit = append(read, reads...), append(edit, edits...)
		commands := len(bash)
		for _, words := range rule.Prefixes() {
			// OpenCode would fill in what stands between braces.
			if line := strings.Join(words, " "); !strings.Contains(line, "{") {
				bash = append(bash, line+" *")
			}
		}
		carry := client.Carry{Rule: rule.ID, Layer: client.Native, Note: "plain commands only"}
		if len(reads)+len(edits) > 0 {
			carry.Note = "file tools, for the patterns that nothing is excepted from"
			if rule.Core {
				carry.Note += "; a bare name also outside the project"
			}
		} else if len(bash) == commands {
			continue
		}
		if !slices.ContainsFunc(carried, func(c client.Carry) bool { return c.Rule == rule.ID }) {
			carried = append(carried, carry)
		}
	}
	for _, s := range p.Content.Skills {
		if s.Writes && local {
			skill = append(skill, s.Name)
		}
	}
	var table settings.Table
	for i, patterns := range [][]string{read, edit, bash, skill} {
		var denials settings.Table
		for _, pattern := range patterns {
			if _, seen := denials.Get(pattern); !seen {
				denials = append(denials, settings.Field{Name: pattern, Value: settings.String(deny)})
			}
		}
		if len(denials) > 0 {
			table = append(table, settings.Field{Name: []string{"read", "edit", "bash", "skill"}[i], Value: denials})
		}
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
