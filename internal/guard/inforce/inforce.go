// Package inforce says which policies hold in a folder: the repository's, the
// user's personal one and the machine's. The hook and the commands both ask here,
// so they cannot disagree.
//
// Each source judges by itself, and the strictest verdict wins. What a later one
// loosens is laid over the earlier ones only as far as a [Record] of trust has it.
package inforce

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Set is the policies in force in one folder. It reads them when they are first needed.
type Set struct {
	// Roots holds the projects that are guarded, the nearest repository first. The
	// first keys the grants, the mode and the log. With none, nothing is in force.
	Roots []string
	Places

	sources []Source
	loading sync.Once
	// homely says that the outer policies' root is no project: it holds the home folder.
	homely bool
}

// Source is one policy and where it comes from.
type Source struct {
	Kind policy.Kind
	// File is absolute, and Root is the project in which it holds.
	File, Root string
	// Policy is nil where Err says why it does not load. The trusted loosenings of
	// later sources are laid over it.
	Policy *policy.Policy
	Err    error
	// Kept says why the last good policy stands in for the file, if it does.
	Kept Reason
	// Loosens holds the text of each thing that it loosens, where there is an earlier
	// source. Waiting holds those that would count if trust recorded them.
	Loosens, Waiting []string

	// record reads what was trusted when that is first needed. It gives nil for nothing.
	record func() *Record
}

// At finds the policies that hold for a client which started in dir.
func At(dir string, getenv func(string) string) *Set {
	s := &Set{Places: PlacesOf(getenv)}
	resolved := fsys.Resolve(dir)
	s.addRepositories(resolved)
	// A start through a link keeps the policies above it as it is written.
	if written, err := filepath.Abs(fsys.Plain(dir)); err == nil && written != resolved {
		s.addRepositories(written)
	}
	if s.Personal == "" && s.Machine == "" {
		return s
	}
	root := checkoutOf(resolved)
	if root == "" || s.holdsHome(root) {
		root = cmp.Or(append(slices.Clone(s.Roots), resolved)...)
	}
	if s.homely = s.holdsHome(root); !slices.Contains(s.Roots, root) {
		s.Roots = append(s.Roots, root)
	}
	for _, outer := range []Source{{Kind: policy.Personal, File: s.Personal, record: known(s.personal)}, {Kind: policy.Machine, File: s.Machine, record: known(nil)}} {
		if outer.Root = root; outer.File != "" {
			s.sources = append(s.sources, outer)
		}
	}
	return s
}

// checkoutOf is git.Top, but passes over an empty .git, which a sandbox may leave anywhere.
func checkoutOf(dir string) string {
	top := git.Top(dir)
	if _, own := git.Dirs(top); top == "" || exists(filepath.Join(own, "HEAD")) {
		return top
	}
	if filepath.Dir(top) == top {
		return ""
	}
	return checkoutOf(filepath.Dir(top))
}

func (s *Set) holdsHome(dir string) bool {
	rel, err := filepath.Rel(dir, fsys.Resolve(s.Home))
	return s.Home != "" && err == nil && filepath.IsLocal(rel)
}

func (s *Set) addRepositories(dir string) {
	governed, recorded := policy.Roots(dir), s.recorded()
	for ; ; dir = filepath.Dir(dir) {
		if present := slices.Contains(governed, dir); present || recorded(dir) {
			if root := fsys.Resolve(dir); !slices.Contains(s.Roots, root) {
				s.Roots = append(s.Roots, root)
				s.sources = append(s.sources, Source{File: filepath.Join(root, policy.File), Root: root})
			}
		}
		if filepath.Dir(dir) == dir {
			return
		}
	}
}

// Sources returns every source, the latest first.
func (s *Set) Sources() []Source {
	s.loading.Do(func() {
		for i := range s.sources {
			if s.sources[i].Kept == "" {
				s.load(&s.sources[i])
			}
		}
		// From the earliest on, so that each passes down only what it says itself.
		for i := len(s.sources) - 2; i >= 0; i-- {
			s.sources[i].loosen(s.sources[i+1:])
		}
	})
	return s.sources
}

func (s *Set) load(source *Source) {
	if source.Kind == policy.Repository {
		source.record = sync.OnceValue(func() *Record { return s.recordOf(source.Root) })
		if source.Policy, source.Err = policy.Load(source.Root); source.Err != nil {
			source.fallBack()
		}
		return
	}
	if source.Policy, source.Err = policy.LoadOuter(source.Kind, source.File, source.Root); source.Err != nil {
		return
	}
	if source.Root != s.Roots[0] {
		source.Policy.GrantRoot = s.Roots[0]
	}
	if s.homely {
		source.Policy.Undo = policy.Undo{}
	}
}

func (source *Source) loosen(earlier []Source) {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(e Source) bool { return e.Kind == policy.Repository || e.Policy == nil })
	if source.Policy == nil || len(earlier) == 0 {
		return
	}
	for _, l := range source.Policy.Loosenings() {
		if !slices.ContainsFunc(earlier, func(e Source) bool { return l.Reaches(e.Policy) }) {
			continue
		}
		source.Loosens = append(source.Loosens, l.Text)
		if r := source.record(); r == nil || !slices.Contains(slices.Concat(r.Loosens, r.inherited), l.Text) {
			source.Waiting = append(source.Waiting, l.Text)
			continue
		}
		for _, e := range earlier {
			l.Loosen(e.Policy)
		}
	}
}

// Policies returns those that load, the latest first.
func (s *Set) Policies() (policies []*policy.Policy) {
	for _, source := range s.Sources() {
		if source.Policy != nil {
			policies = append(policies, source.Policy)
		}
	}
	return policies
}

// Err returns the fault of the first source that does not load, or nil.
func (s *Set) Err() error {
	for _, source := range s.Sources() {
		if source.Err != nil {
			return source.Err
		}
	}
	return nil
}

// Governed reports whether a repository has a policy of its own here, or had when
// it was trusted. It reads nothing.
func (s *Set) Governed() bool { return len(s.sources) > 0 && s.sources[0].Kind == policy.Repository }

// Homely reports whether the client started in the home folder or above it. That is
// too much to scan or to copy, so the outer policies only judge calls there.
func (s *Set) Homely() bool { return s.homely }

// Joined returns, for each root that has one, the policies that want a layer as one.
func (s *Set) Joined(wants func(*policy.Policy) bool) (joined []*policy.Policy) {
	for _, root := range s.Roots {
		parts := slices.DeleteFunc(s.Policies(), func(p *policy.Policy) bool { return p.Root != root || !wants(p) || p.Outer() && s.homely })
		if len(parts) > 0 {
			joined = append(joined, policy.Join(parts...))
		}
	}
	return joined
}

// Store returns the grants, mode and log of the folder. It must be guarded.
func (s *Set) Store() state.Store { return state.Open(s.State, s.Roots[0]) }

// AgainstMachine returns what a personal policy loosens of the machine's.
func (p Places) AgainstMachine(personal *policy.Policy) []string {
	source, machine := Source{Policy: personal, record: known(nil)}, Source{Kind: policy.Machine}
	if p.Machine != "" {
		machine.Policy, _ = policy.LoadOuter(policy.Machine, p.Machine, personal.Root) // nothing is loosened of a broken one
	}
	source.loosen([]Source{machine})
	return source.Loosens
}
