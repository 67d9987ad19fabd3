package client

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// FrozenRules returns the write rules that a sandbox holds: the own files and,
// if it is strict, every rule that denies and every core rule that asks.
func FrozenRules(p *policy.Policy, strict bool) []NativeRule {
	return slices.DeleteFunc(NativeRules(p), func(r NativeRule) bool {
		return len(r.Write) == 0 || r.ID != policy.OwnFiles && (!strict || r.Effect != action.Deny && !r.Core)
	})
}

// OwnPaths returns exact paths, which is all that a sandbox can make read-only,
// that cover the policy and the generated files. They exist in every clone.
func (p *Project) OwnPaths(generated []string) []string {
	return p.cover(FrozenRules(p.Policy, false), generated)
}

// Frozen returns exact paths that cover the existing files under FrozenRules.
func (p *Project) Frozen(strict bool) []string {
	return slices.DeleteFunc(p.cover(FrozenRules(p.Policy, strict), p.Files.Paths()), func(path string) bool {
		// Git lists a tracked file that was deleted, and a link cannot be mounted over.
		return !p.Files.Exists(path) || p.Files.Link(path) != ""
	})
}

func (p *Project) cover(rules []NativeRule, files []string) []string {
	paths := slices.Concat([]string{policy.Dir}, p.Policy.Extends)
	for _, rule := range rules {
		sieve, last := match.NewSieve(rule.Write), policy.Dir
		for _, file := range files {
			// The files are sorted, so those in a folder that is covered follow each other.
			if strings.HasPrefix(file, last+"/") || strings.HasPrefix(file, policy.Dir+"/") || !sieve.Path(file) {
				continue
			}
			if path := rule.covering(file); path != "" && p.Files.Link(path) == "" {
				paths, last = append(paths, path), path
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		for i := range path {
			if _, found := slices.BinarySearch(paths, path[:i]); path[i] == '/' && found {
				return true
			}
		}
		return false
	})
}

// OwnFile reports whether a path from the root is under the rule for the own files.
func OwnFile(p *policy.Policy, file string) bool {
	return slices.ContainsFunc(FrozenRules(p, false), func(rule NativeRule) bool { return rule.covering(file) != "" })
}

// covering returns the highest folder above the file that the rule covers
// whole, or else the file, or "" if the rule does not cover it.
func (n NativeRule) covering(file string) string {
	place := match.File(file)
	if !match.AnyPath(n.Write, place) || match.AnyPath(n.Except, place) || match.AnyPath(n.Excepted.Write, place) {
		return ""
	}
	for i := range file {
		if file[i] == '/' && !n.Carved(action.Write) && match.AnyPath(n.Write, match.Place{InRoot: match.Fold(file[:i]), Dir: true}) {
			return file[:i]
		}
	}
	return file
}
