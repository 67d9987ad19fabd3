package guard

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// reachesInside reports whether a recursive effect has a folder to go through.
func (j *judge) reachesInside(s *subject) bool {
	switch {
	case s.From != "":
		return !j.scratch(s.real)
	case s.NoFollow && j.disk.IsLink(s.Path) || !j.disk.IsDir(s.Path):
		return false
	case s.Kind == action.Read:
		return true
	}
	// What a wide deletion would reach is beside the point, unless that is allowed.
	return !j.scratch(s.real) && (j.root.rel(s.real) != "" || !j.deniedAsWide(s))
}

func (j *judge) deniedAsWide(s *subject) bool {
	rule := j.Policy.Rule("wide-delete")
	return rule != nil && j.decide(rule, s) == action.Deny
}

// walk finds, for each rule, a file that the effect reaches and the rule
// objects to. It ends at the first denial.
func (j *judge) walk(s *subject) {
	var builtIn, others []*policy.Rule
	for i := range j.Policy.Rules {
		switch rule := &j.Policy.Rules[i]; {
		case len(j.walkPatterns(rule, s.Kind)) == 0 || j.lifted(rule):
		case rule.Origin.File == "" && s.Kind != action.Read:
			builtIn = append(builtIn, rule)
		default:
			others = append(others, rule)
		}
	}
	j.search(s, builtIn, true)
	j.search(s, others, false)
}

// lifted reports whether a rule is excepted or granted for everything.
func (j *judge) lifted(rule *policy.Rule) bool {
	nothing := &subject{}
	return j.granted(rule, j.excepted(rule, nothing, match.Place{}), nothing, match.Place{}) == action.Pass
}

// walkPatterns returns patterns that cover at least the files that a rule does.
func (j *judge) walkPatterns(rule *policy.Rule, kind action.Kind) []string {
	if walk := predicateOf(rule).walk; walk != nil {
		return walk(j, rule, kind)
	}
	return pathTargets(rule.Targets, kind)
}

func (j *judge) secretPatterns() []string {
	var patterns []string
	for _, r := range j.Policy.Rules {
		if r.ID == policy.SecretFiles {
			patterns = append(patterns, r.Read...)
		}
	}
	return patterns
}

func (j *judge) search(s *subject, rules []*policy.Rule, skipGenerated bool) {
	top := s.Path
	if s.From != "" {
		top = s.From
	}
	for len(rules) > 0 {
		var patterns []string
		for _, rule := range rules {
			patterns = append(patterns, j.walkPatterns(rule, s.Kind)...)
		}
		v := &visitor{judge: j, top: s, from: top, rules: rules, sieve: match.NewSieve(patterns), skipGenerated: skipGenerated}
		if missed := j.disk.Walk(top, s.Tree, v); missed != nil {
			j.add(action.Stop{
				Decision: action.Deny, Rule: Limit, Effect: s.Effect,
				Cause:  fmt.Sprintf("the files that %s would reach could not all be looked at: %v", j.actor(s.Effect), missed),
				Reason: "The guard cannot tell whether a protected file is among them.", Instead: "Name the folders that you need.",
			})
		}
		if len(v.objected) == 0 || v.denied {
			return
		}
		rules = slices.DeleteFunc(rules, func(rule *policy.Rule) bool { return slices.Contains(v.objected, rule) })
	}
}

// visitor ends a walk at the first file that a rule objects to.
type visitor struct {
	*judge
	top           *subject
	from          string
	rules         []*policy.Rule
	sieve         *match.Sieve
	skipGenerated bool

	// entered counts folders, and barren, if set, tells those that need no listing.
	entered int
	barren  func(rel string) bool

	objected []*policy.Rule
	denied   bool
}

func (v *visitor) Wants(name string) bool { return v.sieve.Name(name) }

func (v *visitor) Enter(rel string, wantedAbove bool) (enter, wanted bool) {
	name := fsys.Join(v.top.Path, rel)
	if v.skipGenerated && (match.Generated(path.Base(name)) || rel == "" && slices.ContainsFunc(strings.Split(v.root.rel(name), "/"), match.Generated)) {
		return false, false
	}
	if v.entered++; v.entered == manyFolders {
		v.barren = v.barrenFolders()
	}
	if wantedAbove || rel != "" && !v.sieve.Name(path.Base(rel)) {
		return wantedAbove || v.barren == nil || !v.barren(rel), wantedAbove
	}
	for _, name := range [...]string{name, v.disk.Resolve(name)} {
		wanted = wanted || v.sieve.Within(v.place(name, true).anywhere())
	}
	return true, wanted
}

// manyFolders is where a search is wide enough to ask the project's scan.
const manyFolders = 64

func (v *visitor) barrenFolders() func(rel string) bool {
	if v.Env.Tree == nil || v.top.Kind != action.Read || v.from != v.top.Path {
		return nil
	}
	root := fsys.Resolve(v.Policy.Root)
	top, within := strings.CutPrefix(v.disk.Resolve(v.from)+"/", filepath.ToSlash(root)+"/")
	if !within {
		return nil
	}
	// The rules in play differ from search to search, and the scan is kept for them all.
	var patterns []string
	for i := range v.Policy.Rules {
		patterns = append(patterns, v.walkPatterns(&v.Policy.Rules[i], action.Read)...)
	}
	barren := v.Env.Tree(root).Barren("searches under the "+v.Policy.Kind.String()+" policy", patterns, path.Clean(top))
	if barren == nil {
		return nil
	}
	return func(rel string) bool { return barren(top + rel) }
}

func (v *visitor) Visit(rel string) bool {
	effect, tree := v.top.Effect, v.top.Tree
	effect.Path, effect.Tree = fsys.Join(effect.Path, rel), nil
	effect.NoFollow = effect.Kind == action.Delete
	if effect.Kind != action.Delete && effect.From == "" && !tree.Follow && !tree.Named && v.disk.IsLink(effect.Path) {
		return false
	}
	file := v.subject(effect)
	effect.Tree, file.searched = tree, true
	for _, rule := range v.rules {
		decision := v.decide(rule, file)
		// A lockfile that git ignores belongs to some scratch project.
		if decision == action.Pass || rule.ID == "lockfiles" && v.disk.Ignored(effect.Path) {
			continue
		}
		if effect.Kind == action.Read && decision == action.Deny && v.Env.Masked != nil && v.Env.Masked(effect.Path) {
			return false
		}
		if tree.Confirm != nil && !tree.Confirm(fsys.Join(v.from, rel)) {
			return false
		}
		v.object(rule, decision, effect)
		v.objected, v.denied = append(v.objected, rule), v.denied || decision == action.Deny
	}
	return len(v.objected) > 0
}
