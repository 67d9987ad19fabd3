package forecast

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/git"
)

// push is a git push with its defaults filled in.
type push struct {
	remote  string
	config  git.Config
	updates []update
	// inferred is set where more than the words and the present branch went into it.
	inferred bool
}

// update moves one ref of a remote.
type update struct {
	// source is "" for a deletion. Target is a branch's name, or a full ref of another kind.
	source, target string
	forced         bool
}

func (r *repository) resolvePush(s step) push {
	p := push{config: r.settings(s)}
	own := "branch." + r.branch
	p.remote = cmp.Or(s.arg(0), s.value("--repo"), p.config.Get(own+".pushRemote"), p.config.Get("remote.pushDefault"), p.config.Get(own+".remote"), "origin")
	configured := p.config[git.Key("remote."+p.remote+".push")]
	p.inferred = len(configured) > 0 || p.config.Bool("push.followTags")
	refspecs := s.args[min(1, len(s.args)):]
	switch mode := p.config.Get("push.default"); {
	case s.has("--all", "--branches"):
		refspecs = []string{heads + "*"}
	case len(refspecs) > 0 || s.has("--tags"):
	case len(configured) > 0:
		refspecs = configured
	case mode == "matching" || unknown(mode):
		refspecs = []string{":"}
	default:
		refspecs = []string{"HEAD"}
	}
	for i, refspec := range refspecs {
		if i > 0 && refspecs[i-1] == "tag" {
			refspec = tags + refspec
		}
		if refspec != "tag" {
			p.updates = append(p.updates, r.updates(s, &p, refspec)...)
		}
	}
	return p
}

func (r *repository) updates(s step, p *push, refspec string) []update {
	refspec, forced := strings.CutPrefix(refspec, "+")
	source, target, explicit := strings.Cut(refspec, ":")
	p.inferred = p.inferred || unknown(target) || !explicit && unknown(source)
	source, target = r.named(s, source), r.named(s, target)
	if refspec == ":" || strings.Contains(source, "*") {
		p.inferred = true
		return r.matching(p.remote, cmp.Or(source, heads+"*"), cmp.Or(target, source, heads+"*"), forced, refspec == ":")
	}
	if source == "HEAD" || source == "@" {
		if source, p.inferred = cmp.Or(r.branch, "HEAD"), p.inferred || r.branch == "" || r.switched; r.branch == "" && !explicit {
			return nil // git refuses it
		}
	}
	if !explicit {
		target = r.targetOf(p, source)
	}
	isTag := func(name string) bool {
		_, found := r.refs[tags+name]
		return found || strings.HasPrefix(name, "tags/") || strings.HasPrefix(name, tags)
	}
	if !strings.HasPrefix(target, "refs/") && (isTag(source) || source == "" && isTag(target)) {
		target = tags + strings.TrimPrefix(target, "tags/")
	}
	if p.inferred = p.inferred || isTag(source); s.has("--delete") {
		source = ""
	}
	return []update{{source, strings.TrimPrefix(strings.TrimPrefix(target, heads), "heads/"), forced}}
}

// targetOf returns where a branch goes if the command does not say.
func (r *repository) targetOf(p *push, source string) string {
	short := strings.TrimPrefix(source, heads)
	for _, refspec := range p.config[git.Key("remote."+p.remote+".push")] {
		from, to, explicit := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if target, ok := mapRef(strings.TrimPrefix(from, heads), to, short); ok && explicit {
			return target
		}
	}
	if mode := p.config.Get("push.default"); mode == "upstream" || mode == "tracking" {
		return cmp.Or(p.config.Get("branch."+short+".merge"), source)
	}
	return source
}

// mapRef applies the two sides of a refspec, each with at most one star, to a ref.
func mapRef(from, to, ref string) (string, bool) {
	prefix, suffix, wild := strings.Cut(from, "*")
	rest, begins := strings.CutPrefix(ref, prefix)
	middle, ends := strings.CutSuffix(rest, suffix)
	return strings.Replace(to, "*", middle, 1), begins && ends && (wild || middle == "")
}

func (r *repository) matching(remote, from, to string, forced, onlyShared bool) (updates []update) {
	if r.git == nil {
		return []update{{action.Unknown, action.Unknown, forced}}
	}
	for _, ref := range slices.Sorted(maps.Keys(r.refs)) {
		target, ok := mapRef(from, to, ref)
		target = strings.TrimPrefix(target, heads)
		if ok && (!onlyShared || r.refs[remotes+remote+"/"+target] != nil || slices.Contains(r.defaults(remote), target)) {
			updates = append(updates, update{ref, target, forced})
		}
	}
	return updates
}

func (f *forecast) push(r *repository, s step) {
	switch {
	case s.is("subtree", "push"):
		s.args = s.args[1:]
	case s.sub == "send-pack", s.is("svn", "dcommit"), s.is("p4", "submit"):
		f.add(Outcome{Kind: Push, Does: "send commits to a server by another way than a configured remote"})
		return
	case s.sub != "push":
		return
	}
	r.settle()
	p := r.resolvePush(s)
	stops := func(does string) { f.add(Outcome{Kind: Push, Does: does}) }
	configured := p.config.Get("remote."+p.remote+".url") != ""
	switch set := func(c git.Config) bool {
		return c.Get("remote."+p.remote+".url")+c.Get("remote."+p.remote+".pushurl") != ""
	}; {
	case unknown(p.remote):
		stops("push to a remote that is not known before it runs")
	case strings.ContainsAny(p.remote, `/:\`):
		stops("push to " + p.remote + ", which is not a configured remote")
		return
	case set(r.config) || set(s.settings()) || !configured && p.remote != "." && f.Disk.Exists(f.Disk.Abs(s.Dir, p.remote)):
		f.add(Outcome{Kind: NewRemote, Does: "push to a remote that was not configured before this call"})
	}
	switch {
	case s.has("--mirror") || p.config.Bool("remote."+p.remote+".mirror"):
		stops("make the remote a mirror of this repository, deleting what only it has")
	case s.has("--prune"):
		stops("delete the remote's branches that this repository lacks")
	case s.has("--tags", "--follow-tags") || p.config.Bool("push.followTags") && !s.has("--no-follow-tags") && r.hasUnpushedTag(p.remote):
		stops("push tags")
	}
	for _, u := range p.updates {
		u.forced = u.forced || s.has("--force")
		r.moves(s, p.remote, u)
		p.inferred = p.inferred || strings.HasPrefix(u.target, "refs/") || u.source == "" || r.perhapsDefault(p.remote, u.target)
	}
	if r.git != nil && r.git.Err != nil {
		stops("push " + r.doubt())
	} else if p.inferred || r.git == nil {
		f.add(Outcome{Kind: Inferred})
	}
}

// perhapsDefault reports whether a name is a common one for a default branch,
// where the remote's own is not recorded.
func (r *repository) perhapsDefault(remote, name string) bool {
	return strings.ContainsAny(name, "~^") || r.git != nil && r.git.DefaultBranch(remote) == "" && slices.Contains([]string{"develop", "dev", "default"}, strings.ToLower(name))
}

func (r *repository) hasUnpushedTag(remote string) bool {
	var tagged, pushed history
	for ref, h := range r.refs {
		if strings.HasPrefix(ref, tags) {
			if r.git == nil || !slices.Contains(strings.Split(r.ask("for-each-ref", "--format=%(refname)", tags), "\n"), ref) {
				return true // the call has made it
			}
			tagged = append(tagged, h...)
		} else if strings.HasPrefix(ref, remotes+remote+"/") {
			pushed = append(pushed, h...)
		}
	}
	return !r.reaches(pushed, tagged)
}

func (r *repository) isDefault(remote, branch string) bool {
	return slices.ContainsFunc(append(r.defaults(remote), "HEAD"), func(name string) bool { return strings.EqualFold(name, branch) })
}

// moves records an update of a remote's ref, if others would want to know of it.
func (r *repository) moves(s step, remote string, u update) {
	o := Outcome{Kind: Push}
	isDefault := r.isDefault(remote, u.target)
	switch {
	// A name such as "fix/$id" is none of the default ones, whatever the rest.
	case unknown(u.target) && (u.source == "" || u.forced || !r.surelyOwn(remote, u.target)):
		o.Does = "push to a branch that is not known before it runs"
	case strings.HasPrefix(u.target, tags):
		o.Does = "change the remote's tag " + strings.TrimPrefix(u.target, tags)
	case u.source == "":
		if !isDefault && r.merged(remote, u.target) {
			return
		}
		o.Does = "delete the remote's branch " + u.target + ", which is not known to be merged"
	case u.forced || isDefault && s.has("--force-with-lease"):
		if o.Does = "overwrite the remote's branch " + u.target + " by force"; !isDefault && s.sub == "push" && r.doubt() == "" {
			o.Suggested = r.suggest(s, "push --force-with-lease "+remote+" "+u.source+":"+u.target)
		}
	case isDefault:
		o.Does, o.Subject = "push to the default branch "+u.target, "pushes to "+remote+"/"+u.target
		if s.sub == "push" && r.doubt() == "" {
			o.Suggested = r.suggest(s, "push "+remote+" "+u.source+":"+heads+r.unused("for-review"))
		}
	case strings.HasPrefix(u.target, "refs/") && !strings.HasPrefix(u.target, "refs/for/"):
		o.Does = "change the remote's " + u.target
	default:
		return
	}
	if slices.ContainsFunc(r.outcomes, func(other Outcome) bool { return other.Effect.Command == s.Command && other.Kind <= NewRemote }) ||
		r.config.Get("remote."+remote+".url") != "" {
		o.Suggested = ""
	}
	r.add(o)
}

func (r *repository) surelyOwn(remote, name string) bool {
	prefix, _, _ := strings.Cut(name, action.Unknown)
	return !slices.ContainsFunc(append(r.defaults(remote), "refs/", "heads/", "tags/", "v"), func(other string) bool {
		return strings.HasPrefix(other, prefix) || strings.HasPrefix(prefix, "refs/")
	})
}

// merged reports whether the remote's default branch has all that a branch of it has.
func (r *repository) merged(remote, branch string) bool {
	h := r.refs[remotes+remote+"/"+branch]
	return h != nil && slices.ContainsFunc(r.defaults(remote), func(name string) bool {
		into := r.refs[remotes+remote+"/"+name]
		return into != nil && (r.reaches(into, h) || r.squashed(h, into))
	})
}
