package forecast

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
)

// repository is one checkout as the call has left it so far. The steps wait in
// pending until somebody asks, since playing them starts git.
type repository struct {
	*forecast
	// git is nil for a checkout that the call itself makes, or an unknown one.
	git     *git.Checkout
	top     string
	unknown bool
	pending []step

	// The branch is "" on a detached HEAD, and action.Unknown if it cannot be told.
	branch, previous string
	// printed is the branch whose name the call has had git print.
	printed string
	// config holds what the call has set.
	config git.Config
	refs   map[string]history
	made   int

	tree workingTree
}

// history is the commits that a ref leads to: ids from git, which stand for their
// ancestors too, and those that the call makes, which begin with "+".
type history []string

func (h history) parted() (existing, made []string) {
	for _, id := range h {
		if strings.HasPrefix(id, "+") {
			made = append(made, id)
		} else {
			existing = append(existing, id)
		}
	}
	return existing, made
}

const (
	heads   = "refs/heads/"
	tags    = "refs/tags/"
	remotes = "refs/remotes/"
)

// doubt says why the model cannot be trusted, or is "".
func (r *repository) doubt() string {
	switch {
	case r.unknown:
		return "in a repository whose state is not known before it runs"
	case r.git != nil && r.git.Err != nil:
		return "in a repository whose state could not be read (" + r.git.Err.Error() + ")"
	}
	return ""
}

func (r *repository) ask(args ...string) string {
	if r.git == nil {
		return ""
	}
	return r.git.Ask(args...)
}

// settle brings branch, refs and configuration up to the present step.
func (r *repository) settle() {
	if r.refs == nil {
		r.refs, r.config = map[string]history{}, git.Config{}
		for _, found := range git.ParseRefs(r.ask("for-each-ref", git.RefFormat)) {
			id, ref := found.ID, found.Name
			r.refs[ref] = history{id}
		}
		delete(r.refs, "refs/stash")
		if r.git == nil {
			r.branch = cmp.Or(r.branch, action.Unknown)
		} else if r.branch = r.git.Branch(); r.branch == "" {
			r.refs["HEAD"] = strings.Fields(r.ask("rev-parse", "--verify", "--quiet", "HEAD"))
		}
	}
	for len(r.pending) > 0 {
		s := r.pending[0]
		r.pending = r.pending[1:]
		r.play(s)
	}
}

// settings returns the configuration that a command would see.
func (r *repository) settings(s step) git.Config {
	config := git.Config{}
	if r.git != nil {
		maps.Copy(config, r.git.Config())
	}
	maps.Copy(config, r.config)
	maps.Copy(config, s.settings())
	return config
}

// head returns the ref that a commit would move.
func (r *repository) head() string {
	if r.branch == "" {
		return "HEAD"
	}
	return heads + r.branch
}

// resolve returns the history of a revision, or nil.
func (r *repository) resolve(revision string) history {
	name, back := revision, ""
	if i := strings.IndexAny(revision, "~^"); i > 0 {
		name, back = revision[:i], revision[i:]
	}
	if name == "HEAD" || name == "@" {
		name = r.head()
	}
	for _, prefix := range [...]string{"", tags, heads, remotes} {
		if h, found := r.refs[prefix+name]; found {
			return r.ancestor(h, back)
		}
	}
	if unknown(revision) {
		return nil
	}
	return strings.Fields(r.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}"))
}

// ancestor follows a suffix such as "~2" or "^".
func (r *repository) ancestor(h history, back string) history {
	n, err := strconv.Atoi(strings.TrimPrefix(back, "~"))
	if strings.Trim(back, "~^") == "" {
		n, err = len(back), nil
	}
	for ; err == nil && n > 0 && len(h) > 1; n-- {
		h, back = h[:len(h)-1], "~"+strconv.Itoa(n-1)
	}
	if err == nil && n == 0 || len(h) == 0 {
		return h
	}
	return strings.Fields(r.ask("rev-parse", "--verify", "--quiet", "--end-of-options", h[0]+back))
}

// reaches reports whether the others hold all of a history but its merges.
func (r *repository) reaches(others, h history) bool {
	existing, made := h.parted()
	kept, keptMade := others.parted()
	if slices.ContainsFunc(made, func(id string) bool { return !slices.Contains(keptMade, id) }) {
		return false
	}
	existing = slices.DeleteFunc(existing, func(id string) bool { return slices.Contains(kept, id) })
	return len(existing) == 0 || r.git.Contains(kept, existing)
}

// squashed reports whether every file that a history changes is the same in the
// other one, as it is after a squash merge.
func (r *repository) squashed(h, into history) bool {
	if len(h) != 1 || len(into) == 0 || h[0][0] == '+' || into[0][0] == '+' {
		return false
	}
	base := r.ask("merge-base", h[0], into[0])
	if base == "" {
		return false
	}
	differing := func(from string) []string {
		return git.Split(r.ask("diff-tree", "-r", "-z", "--name-only", from, h[0]))
	}
	changed, left := differing(base), differing(into[0])
	slices.Sort(left)
	return len(changed) > 0 && !slices.ContainsFunc(changed, func(file string) bool {
		_, differs := slices.BinarySearch(left, file)
		return differs
	})
}

// orphans reports whether commits would be on no branch, tag or remote once the
// ref has moved to another history. The refs that are gone go with it.
func (r *repository) orphans(ref string, to history, gone ...string) bool {
	others := slices.Clone(to)
	for name, h := range r.refs {
		if name != ref && !slices.Contains(gone, name) {
			others = append(others, h...)
		}
	}
	if r.reaches(others, r.refs[ref]) || r.squashed(r.refs[ref], to) {
		return false
	}
	return !slices.ContainsFunc(r.defaults("origin"), func(name string) bool {
		return r.squashed(r.refs[ref], r.refs[remotes+"origin/"+name]) || heads+name != ref && r.squashed(r.refs[ref], r.refs[heads+name])
	})
}

// defaults returns the branches that count as a remote's default one. Only a
// clone records it, so the usual names always count.
func (r *repository) defaults(remote string) []string {
	names := []string{"main", "master", "trunk"}
	if r.git != nil && !unknown(remote) && !strings.ContainsAny(remote, `/:\`) {
		// A fork has the default branch of the repository that it was made from.
		if name := cmp.Or(r.git.DefaultBranch(remote), r.git.DefaultBranch("origin")); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r *repository) submodules() (dirs []string) {
	for _, entry := range git.Split(r.ask("config", "-z", "--file", ".gitmodules", "--get-regexp", `\.path$`)) {
		if _, rel, _ := strings.Cut(entry, "\n"); r.Disk.Exists(fsys.Join(r.top, rel+"/.git")) {
			dirs = append(dirs, fsys.Join(r.top, rel))
		}
	}
	return dirs
}
