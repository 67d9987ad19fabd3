package client

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"heeler/internal/match"
	"heeler/internal/policy"
)

// Denials returns the rules that deny, for a client whose own lists know no
// exceptions. A path pattern that something is carved out of is left to the
// guard, so that a template or an excepted fixture stays within reach.
func Denials(p *policy.Policy) []NativeRule {
	var rules []NativeRule
	for _, rule := range Denying(p) {
		rule.Read, rule.Write = rule.uncarved(rule.Read, rule.Excepted.Read), rule.uncarved(rule.Write, rule.Excepted.Write)
		if !rule.Empty() {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (n NativeRule) uncarved(patterns, excepted []string) []string {
	if !n.Core || n.Origin.File != "" {
		return drop(patterns, slices.Concat(n.Except, excepted), pathsOverlap)
	}
	var closed []string
	for _, pattern := range patterns {
		closed = append(closed, standIns(pattern)...)
	}
	return drop(closed, excepted, pathsOverlap)
}

// standIns returns, for a built-in pattern whose exceptions are needed in daily
// work, the usual files under it. Any other pattern stands for itself.
func standIns(pattern string) []string {
	switch pattern {
	case ".env.*":
		return []string{".env.local", ".env.*.local", ".env.development", ".env.test", ".env.staging", ".env.production"}
	case "secrets/":
		return []string{"**/secrets/**/*.txt", "**/secrets/**/*.json", "**/secrets/**/*.yaml", "**/secrets/**/*.yml", "**/secrets/**/*.env"}
	case policy.Dir + "/":
		return []string{"/" + policy.File, "/" + policy.Dir + "/lock.json", "/" + WarnMarker}
	}
	return []string{pattern}
}

const wildcards = `*?[]{}\`

// pathsOverlap reports whether some file might match both patterns.
func pathsOverlap(a, b string) bool {
	ga, gb := match.ParseGlob(strings.ToLower(a)), match.ParseGlob(strings.ToLower(b))
	switch {
	case ga.Anchored && gb.Anchored && (ga.Home != gb.Home || !sameStart(ga.Text, gb.Text)):
		return false
	case MayBeFolder(ga) || MayBeFolder(gb):
		return true
	}
	na, nb := path.Base(ga.Text), path.Base(gb.Text)
	if !strings.ContainsAny(na, wildcards) || !strings.ContainsAny(nb, wildcards) {
		return match.Name(na, nb) || match.Name(nb, na)
	}
	ea, eb := na[strings.LastIndexAny(na, wildcards)+1:], nb[strings.LastIndexAny(nb, wildcards)+1:]
	return sameStart(na, nb) && (strings.HasSuffix(ea, eb) || strings.HasSuffix(eb, ea))
}

// sameStart reports whether two globs agree up to the first wildcard of either.
func sameStart(a, b string) bool {
	fixed := func(glob string) string { return glob[:strings.IndexAny(glob+"*", wildcards)] }
	return strings.HasPrefix(fixed(a), fixed(b)) || strings.HasPrefix(fixed(b), fixed(a))
}

// MayBeFolder reports whether a pattern looks as if it were meant for a folder.
func MayBeFolder(g match.Glob) bool { return g.DirOnly || !strings.Contains(path.Base(g.Text), ".") }

// Globs returns path patterns as globs from the project root or from "~/",
// in which "*" stays in one folder and "**" spans any.
func (n NativeRule) Globs(patterns ...string) []string {
	var globs []string
	for _, pattern := range patterns {
		g := match.ParseGlob(pattern)
		text := g.Text
		if g.Home {
			text = "~/" + text
		} else if !g.Anchored {
			text = "**/" + text
		}
		if !g.DirOnly {
			globs = append(globs, text)
		}
		// A built-in pattern for a folder says so.
		if (g.DirOnly || n.Origin.File != "" && MayBeFolder(g)) && !strings.HasSuffix(text, "**") {
			globs = append(globs, text+"/**")
		}
	}
	return globs
}

// PlainCommands returns the run patterns that are plain words.
func (n NativeRule) PlainCommands() []string {
	var commands []string
	for _, words := range n.Prefixes() {
		commands = append(commands, strings.Join(words, " "))
	}
	return commands
}

// DenyList gathers a client's denials in the form Kind(target).
type DenyList struct {
	Items   []string
	Carried []Carry
}

// Add adds targets of a rule, each set into the form at "%s". One that holds a
// bracket or a line break could not be told from syntax, and is left to the guard.
func (l *DenyList) Add(rule NativeRule, form string, targets ...string) {
	for _, target := range targets {
		if strings.ContainsAny(target, "()\r\n") {
			continue
		}
		if item := strings.Replace(form, "%s", target, 1); !slices.Contains(l.Items, item) {
			l.Items = append(l.Items, item)
		}
		if !slices.ContainsFunc(l.Carried, func(c Carry) bool { return c.Rule == rule.ID }) {
			l.Carried = append(l.Carried, Carry{Rule: rule.ID, Layer: Native, Note: rule.listNote()})
		}
	}
}

func (n NativeRule) listNote() string {
	switch {
	case n.ID == policy.SecretFiles:
		return "file tools only; of .env.* and secrets/ only the usual names; wider by cacert.pem and public keys in ~/.ssh"
	case n.Predicate != "":
		return "plain commands only; wider by dry runs"
	case len(n.Read)+len(n.Write) == 0:
		return "plain forms only"
	}
	return "file tools and plain commands only, without the patterns that have exceptions"
}

// MCPTools returns the MCP patterns as a server and a tool, with a joint between.
func (n NativeRule) MCPTools(joint string) []string {
	var tools []string
	for _, pattern := range n.MCP {
		server, tool, named := strings.Cut(pattern, "/")
		tools = append(tools, server+joint+tool+cmp.Or(If(!named, "*")...))
	}
	return tools
}
