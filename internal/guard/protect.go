package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/settings/block"
)

// Hindsight judges changes that no call named, once they are made, as the guard
// would have judged a file tool that made them. Its paths are from the project's
// root. It remembers what it has read of the disk.
type Hindsight struct {
	j     *judge
	sieve *match.Sieve
}

// Hindsight returns the judge of what the calls of a type of agent have changed.
func (g *Guard) Hindsight(agent string) *Hindsight {
	return &Hindsight{j: g.newJudge(action.Call{Agent: agent}, nil)}
}

// CoversAll reports whether a rule of the policy is about every file.
func CoversAll(p *policy.Policy) bool {
	return slices.ContainsFunc(p.Rules, func(rule policy.Rule) bool { return !rule.Observed && slices.ContainsFunc(rule.Write, catchAll) })
}

func catchAll(pattern string) bool {
	return strings.Trim(pattern, "*/") == ""
}

// patterns returns those on writing, but for any that is about every file.
func (h *Hindsight) patterns() (patterns []string) {
	for i := range h.j.Policy.Rules {
		patterns = append(patterns, h.j.Policy.Rules[i].Write...)
	}
	for _, file := range slices.Concat(h.j.Policy.Extends, h.j.Env.Own) {
		if rel := h.j.root.rel(h.j.disk.Abs(h.j.root.written, file)); rel != "" && rel != "." {
			patterns = append(patterns, "/"+rel)
		}
	}
	return slices.DeleteFunc(patterns, catchAll)
}

func (h *Hindsight) abs(rel string) string { return fsys.Join(h.j.root.real, rel) }

// Patterns cover at least the files for which Names holds.
func (h *Hindsight) Patterns() []string {
	return slices.Concat(h.patterns(), h.j.secretPatterns(), clientFolders(), []string{"opencode.json*", "*.lock", ".git"})
}

// Names reports whether a rule may be about a file. It goes by the path alone.
func (h *Hindsight) Names(rel string) bool {
	j := h.j
	if h.sieve == nil {
		h.sieve = match.NewSieve(h.Patterns())
	}
	if !h.sieve.Path(rel) {
		return false
	}
	p := j.place(h.abs(rel), false)
	return path.Ext(rel) == ".lock" || j.secretName(p.path) || j.own(&subject{}, p) || slices.ContainsFunc(j.Policy.Rules, func(rule policy.Rule) bool {
		return !slices.ContainsFunc(rule.Write, catchAll) && covers(&rule, action.Write, p) ||
			slices.ContainsFunc(rule.Write, func(pattern string) bool { return !catchAll(pattern) && match.Path(pattern, p.Place) })
	})
}

// Behind returns a path that a rule names in a folder, or "". A link of that name
// stands for it.
func (h *Hindsight) Behind(dir string) string {
	if inside := dir + "/file"; h.Names(inside) && !h.j.secretName(h.abs(inside)) {
		return inside
	}
	for _, pattern := range h.patterns() {
		if g := match.ParseGlob(pattern); g.Anchored && !g.Home && strings.HasPrefix(match.Fold(g.Text), match.Fold(dir)+"/") {
			return g.Text + map[bool]string{true: "/file"}[g.DirOnly]
		}
	}
	return ""
}

// Built reports whether a folder holds what tools fetch or make, with their own
// lockfiles and sample keys.
func (h *Hindsight) Built(dir string) bool {
	name := path.Base(dir)
	if checkpoint.Dependencies(name) {
		return true
	}
	return checkpoint.BuildOutput(name, true) && h.Behind(dir) == "" && h.j.ignored(h.abs(dir), true)
}

// Ignored reports whether git ignores a path.
func (h *Hindsight) Ignored(rel string, isDir bool) bool { return h.j.ignored(h.abs(rel), isDir) }

// Secret reports whether a file, as it is now, is one that the agent may not read.
func (h *Hindsight) Secret(rel string) bool {
	return h.j.secretName(h.abs(rel)) && h.j.secretAt(h.j.place(h.abs(rel), false)) != action.Pass
}

// Changed is a file that was made, changed or deleted.
type Changed struct {
	Path    string
	Deleted bool
	// WasSecret says that it was a secret file, and not an empty one.
	WasSecret bool
	// Texts returns its content before and after.
	Texts func() (before, after []byte)
}

// Objections returns what the rules have against a change, the strictest first.
// The mode's comes before them.
func (h *Hindsight) Objections(c Changed) (mode, rules []action.Stop) {
	j := h.j
	effect := action.Effect{Kind: action.Write, Path: h.abs(c.Path), NoFollow: true}
	j.stops = nil
	if !strings.HasPrefix(c.Path, ".git/") {
		// As a deletion, since a mode lets a write to a folder pass.
		j.checkMode(action.Effect{Kind: action.Delete, Path: effect.Path, NoFollow: true})
	}
	mode, j.stops = j.stops, nil
	s := j.subject(effect)
	s.places = s.places[:1]
	// What stands there now says nothing of what was replaced.
	s.places[0].Dir = false
	for i := range j.Policy.Rules {
		rule := &j.Policy.Rules[i]
		if !h.covers(rule, s, c) {
			continue
		}
		p := s.places[0].Place
		if decision := j.granted(rule, j.excepted(rule, s, p), s, p); decision != action.Pass {
			stop := action.Stop{Decision: decision, Rule: rule.ID, Reason: rule.Reason, Instead: rule.Instead}
			if rule.OneYes && !c.Deleted {
				stop.Subject = j.fileOrHost(effect)
			}
			j.add(stop)
		}
	}
	return mode, Strictest(action.Verdict{Stops: j.stops}).Stops
}

func (h *Hindsight) covers(rule *policy.Rule, s *subject, c Changed) bool {
	j, p := h.j, s.places[0]
	switch {
	case rule.ID == "secret-overwrite":
		return c.WasSecret
	case rule.ID != policy.OwnFiles && len(rule.Write) == 0:
		return false
	case rule.ID == "lockfiles" && c.Deleted && path.Ext(c.Path) == ".lock" && !covers(rule, action.Write, p):
		repo := j.checkout(j.root.real)
		return repo != nil && repo.Tracks(p.path)
	case j.coversFile(rule, s, p):
		return true
	case rule.Predicate != "own-entries" || !match.AnyPath(rule.Except, p.Place):
		return false
	}
	before, after := c.Texts()
	return block.Find(c.Path, string(fsys.Normalize(before))) != block.Find(c.Path, string(fsys.Normalize(after)))
}
