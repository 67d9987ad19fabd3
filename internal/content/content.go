// Package content gathers what agents are told: the always-on instructions,
// path-bound rules, skills and subagents. They come in layers (built in, the
// organisation's, the project's) and leave as one Set that knows no client.
//
// Nothing here reads the clock or the environment, so the same files give the
// same Set on every machine.
package content

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"heeler/internal/match"
	"heeler/internal/policy"
)

// Limit is the most characters of always-on instructions, and of any one rule.
const Limit = 40000

// BuiltIn is the Source of what ships with Heeler. Any other Source is a file's
// path from the project root.
const BuiltIn = "built-in"

// Set is all that a project tells its agents. Each list is sorted by name.
type Set struct {
	// Instructions is the always-on Markdown. It ends with a newline, or under a
	// minimal policy may be empty.
	Instructions string
	Rules        []Rule
	Skills       []Skill
	Agents       []Agent
	// Digest identifies the project's and the organisation's files, whatever
	// their line endings. It does not change with Heeler's release.
	Digest string

	// texts are the text files that it was made from, normalised.
	texts []input
}

// Size returns how many of the Limit's characters the instructions use.
func (s *Set) Size() int { return utf8.RuneCountInString(s.Instructions) }

// Rule is an instruction that is bound to files.
type Rule struct {
	// Name is safe as a file name, and Description is one line. Neither is empty.
	Name, Description string
	// Paths holds patterns as the policy writes them; see Globs.
	Paths  []string
	Body   string
	Source string

	line int // of "paths:"
}

// Matches reports whether the rule is bound to the file.
func (r Rule) Matches(file match.Place) bool { return match.AnyPath(r.Paths, file) }

// Globs returns Paths as the plain globs, from the project root, that clients
// expect: "*.go" becomes "**/*.go", and "src/api" also gives "src/api/**".
func (r Rule) Globs() []string {
	var globs []string
	for _, pattern := range r.Paths {
		g := match.ParseGlob(pattern)
		text, name := g.Text, path.Base(g.Text)
		if !g.Anchored && text != "**" {
			text = "**/" + text
		}
		switch {
		case name == "**":
			globs = append(globs, text)
		case g.DirOnly:
			globs = append(globs, text+"/**")
		case strings.LastIndexByte(name, '.') > 0:
			globs = append(globs, text)
		default:
			globs = append(globs, text, text+"/**")
		}
	}
	return unique(globs)
}

// Context returns the rule as a hook supplies it in mid-conversation.
func (r Rule) Context() string {
	return "This project's rule " + code(r.Name) + " applies to " + codeList(r.Paths, maxListed) + ":\n\n" + r.Body
}

// Skill is a procedure in the Agent Skills format.
type Skill struct {
	// Name is safe as a folder name, and Description is one line.
	Name, Description string
	// Writes says that the skill changes files, and so must start only on the
	// user's word.
	Writes bool
	Body   string
	// Files are the others in the skill's folder.
	Files  []File
	Source string

	// standard holds the format's optional fields, to be passed on.
	standard []Field
}

// File is a script, reference or asset of a skill.
type File struct {
	// Path is relative to the skill's folder, with forward slashes.
	Path string
	// Text is the content, which need not be UTF-8.
	Text       string
	Executable bool
}

// Agent is a subagent.
type Agent struct {
	// Name is safe as a file name, and Description is one line.
	Name, Description string
	ReadOnly          bool
	Body              string
	Source            string
	// Flat keeps a map in the front matter on one line. A formatter that takes front
	// matter for prose, as Biome does, drops its indentation.
	Flat bool
}

// Load gathers the content of p's project. Its error joins every Problem that
// keeps the content from being rendered.
func Load(p *policy.Policy) (*Set, error) {
	l := &loader{policy: p}
	set := l.set()
	var errs []error
	for _, problem := range l.sortedProblems() {
		if !problem.Warning {
			errs = append(errs, problem)
		}
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return set, nil
}

func (l *loader) set() *Set {
	set := &Set{Skills: l.skills(), Agents: l.agents()}
	rules := l.rules()
	distinct(l, "rule", rules, Rule.item)
	var always []Rule
	for _, r := range rules {
		if len(r.Paths) == 0 {
			always = append(always, r)
		} else {
			set.Rules = append(set.Rules, r)
		}
	}
	slices.SortFunc(set.Rules, func(a, b Rule) int { return cmp.Compare(a.Name, b.Name) })
	set.Instructions, set.Digest = instructions(l.policy, always), l.digest()
	for _, in := range l.inputs {
		if isText(in.text) {
			set.texts = append(set.texts, input{in.file, normalize(in.text)})
		}
	}
	l.checkBudget(set, always)
	return set
}

// BoundRules returns the path-bound rules and reads nothing else. A rule that
// is broken is left out; Check reports it.
func BoundRules(p *policy.Policy) []Rule {
	l := &loader{policy: p}
	return slices.DeleteFunc(l.rules(), func(r Rule) bool { return len(r.Paths) == 0 })
}

// ReadOnlyAgents returns the names of the agents that may not write, and reads
// nothing else. An agent whose file is broken counts as one.
func ReadOnlyAgents(p *policy.Policy) []string {
	l := &loader{policy: p}
	var names []string
	for _, a := range l.agents() {
		if a.ReadOnly {
			names = append(names, a.Name)
		}
	}
	for _, problem := range l.problems {
		if !problem.Warning && path.Ext(problem.File) == ".md" {
			names = append(names, stem(problem.File))
		}
	}
	return unique(names)
}

func unique(list []string) []string {
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(s string) bool {
		again := seen[s]
		seen[s] = true
		return again
	})
}
