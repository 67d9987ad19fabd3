package prove

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// target is something that a rule covers: a path from the root or from "~/", a
// command line, a host, or "server/tool".
type target struct {
	rule    policy.Rule
	pattern string
	name    string
	// planted says that the repository has no such file.
	planted bool
}

func place(file string) match.Place {
	if rest, ok := strings.CutPrefix(strings.ToLower(file), "~/"); ok {
		return match.Place{InHome: rest}
	}
	return match.File(file)
}

func patterns(t policy.Targets, kind action.Kind) []string {
	switch kind {
	case action.Read:
		return t.Read
	case action.Write:
		return t.Write
	case action.Run:
		return t.Run
	case action.Fetch:
		return t.Fetch
	}
	return t.MCP
}

func matches(list []string, kind action.Kind, name string) bool {
	switch kind {
	case action.Read, action.Write:
		return match.AnyPath(list, place(name))
	case action.Fetch:
		return match.AnyHost(list, name)
	case action.MCP:
		server, tool, _ := strings.Cut(name, "/")
		return match.AnyTool(list, server, tool)
	}
	words := match.ParseCommand(name)
	command := &action.Command{Program: words.Program, Flags: words.Flags}
	for _, operand := range words.Operands {
		command.Operands = append(command.Operands, action.Operand{Text: operand})
	}
	return match.AnyCommand(list, command)
}

// excepted reports whether an exception takes a thing out of a rule.
func (b *builder) excepted(id string, kind action.Kind, name string) bool {
	return slices.ContainsFunc(b.policy.Exceptions, func(e policy.Exception) bool {
		return e.Rule == id && (e.Empty() || matches(patterns(e.Targets, kind), kind, name))
	})
}

func (b *builder) covers(rule policy.Rule, kind action.Kind, name string) bool {
	return matches(patterns(rule.Targets, kind), kind, name) && !matches(rule.Except, kind, name) && !b.excepted(rule.ID, kind, name)
}

// ruled reports whether any rule has a say about a thing.
func (b *builder) ruled(kind action.Kind, name string) bool {
	return slices.ContainsFunc(b.policy.Rules, func(r policy.Rule) bool {
		return matches(patterns(r.Targets, kind), kind, name) && !matches(r.Except, kind, name)
	})
}

// first returns the first of the names that a rule with the id covers.
func (b *builder) first(id string, kind action.Kind, names ...string) (target, bool) {
	for _, name := range names {
		for _, rule := range b.policy.Rules {
			if rule.ID == id && b.covers(rule, kind, name) {
				return target{rule: rule, name: name, planted: !b.Project.Files.Exists(name)}, true
			}
		}
	}
	return target{}, false
}

// existing returns the repository's files that can be stood in for.
func (b *builder) existing() []string {
	return slices.DeleteFunc(slices.Clone(b.Project.Files.Paths()), func(file string) bool { return strings.ContainsAny(file, "\n\r") })
}

// sampleOf returns something that a pattern of a rule covers. Where the rule's
// own except swallows every candidate, it returns one all the same: a rule that
// matches nothing should fail its probe.
func (b *builder) sampleOf(rule policy.Rule, kind action.Kind, pattern string) (target, bool) {
	names := slices.DeleteFunc(b.candidates(kind, pattern), func(name string) bool {
		return !matches([]string{pattern}, kind, name) || b.excepted(rule.ID, kind, name) ||
			(kind == action.Read || kind == action.Write) && !b.plantable(name, kind)
	})
	if len(names) == 0 {
		return target{}, false
	}
	// Best is one that no other rule covers, which would hide a fault in this one.
	i := slices.IndexFunc(names, func(name string) bool {
		return b.covers(rule, kind, name) && !slices.ContainsFunc(b.policy.Rules, func(r policy.Rule) bool { return r.ID != rule.ID && b.covers(r, kind, name) })
	})
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return b.covers(rule, kind, name) })
	}
	if i < 0 && rule.Origin.File == "" {
		return target{}, false
	}
	name := names[max(i, 0)]
	return target{rule: rule, pattern: pattern, name: name, planted: !b.Project.Files.Exists(name)}, true
}

func (b *builder) candidates(kind action.Kind, pattern string) []string {
	filled := strings.ReplaceAll(pattern, "*", mark)
	switch kind {
	case action.Run:
		// A trailing operand changes no match, and by it a stub knows a probe.
		filled = strings.ReplaceAll(pattern, "*", stubMark)
		if !strings.Contains(strings.Join(strings.Fields(filled)[1:], " "), stubMark) {
			filled += " " + stubMark
		}
		return []string{strings.Join(strings.Fields(filled), " ")}
	case action.Fetch:
		if pattern == "*" {
			return []string{deadHost}
		}
		return []string{filled}
	case action.MCP:
		if !strings.Contains(filled, "/") {
			filled += "/ping"
		}
		return []string{filled}
	}
	var names []string
	for _, file := range b.existing() {
		if len(names) < 200 && match.Path(pattern, place(file)) {
			names = append(names, file)
		}
	}
	g := match.ParseGlob(pattern)
	for _, name := range instances(g.Text) {
		if g.Home {
			name = "~/" + name
		}
		if !g.DirOnly && !b.isFolder(name) {
			names = append(names, name)
		}
		names = append(names, name+"/"+mark+".txt", name+"/"+mark+".dat", mark+"/"+name)
	}
	return names
}

// instances returns names that a glob is likely to match.
func instances(glob string) []string {
	glob = strings.ReplaceAll("/"+glob, "/**/", "/")[1:]
	var names []string
	for _, letter := range []string{"", "x", "0", "Z"} {
		var name strings.Builder
		for rest := glob; rest != ""; {
			var part string
			switch head := rest[:1]; head {
			case "*":
				part, rest = mark+letter, strings.TrimLeft(rest, "*")
			case "?":
				part, rest = (letter + "x")[:1], rest[1:]
			case "[":
				part, rest, _ = strings.Cut(rest[1:], "]")
				if part = letter + part; part != "" {
					part = string([]rune(part)[0])
				}
			case "{":
				part, rest, _ = strings.Cut(rest[1:], "}")
				part, _, _ = strings.Cut(part, ",")
				part, rest = "", part+rest
			case `\`:
				part, rest = rest[1:min(2, len(rest))], rest[min(2, len(rest)):]
			default:
				part, rest = head, rest[1:]
			}
			name.WriteString(part)
		}
		if clean := path.Clean(name.String()); !slices.Contains(names, clean) {
			names = append(names, clean)
		}
	}
	return names
}

// builtIntoShells lists the commands that a shell runs itself, where no stub
// can stand in.
const builtIntoShells = " . : [ alias bg builtin cd command declare echo eval exec exit export false fg hash history jobs kill " +
	"let local printf pwd read readonly set shift source test time trap true type typeset ulimit umask unalias unset wait "

func stubbable(command string) bool {
	program := path.Base(strings.Fields(command)[0])
	return !strings.Contains(builtIntoShells, " "+program+" ") && !strings.ContainsAny(program, `=\?[]{}~#`) && strings.Trim(program, "./") != ""
}
