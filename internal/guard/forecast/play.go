package forecast

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/action"
)

// play changes the model's refs and configuration as a step would. What it does to
// files waits again, since git's status is the slowest question.
func (r *repository) play(s step) {
	r.tree.pending = append(r.tree.pending, s)
	switch s.sub {
	case "commit", "cherry-pick", "revert", "am":
		r.made++
		r.extend(history{"+" + strconv.Itoa(r.made)})
	case "merge", "rebase":
		if !s.has("--abort", "--squash", "--no-commit") && len(s.args) > 0 {
			r.extend(r.resolve(s.args[0]))
		}
		if s.sub == "rebase" && len(s.args) > 1 {
			r.switchTo(s.args[1])
		}
	case "reset":
		r.playReset(s)
	case "checkout", "switch":
		r.playSwitch(s)
	case "pr", "mr":
		r.switchTo(cmp.Or(s.value("-b", "--branch"), "pull-request"))
	case "symbolic-ref", "rev-parse", "branch":
		r.playBranch(s)
	case "tag":
		if len(s.args) > 0 && !s.has("--delete", "--list", "--verify") {
			r.refs[tags+s.args[0]] = r.resolve(cmp.Or(s.arg(1), "HEAD"))
		}
	case "push":
		r.playPush(s)
	case "remote":
		if s.is("remote", "add", "set-url") && len(s.args) > 2 {
			r.config.Add("remote."+s.args[1]+".url", s.args[2])
		}
	case "config":
		if args := slices.DeleteFunc(slices.Clone(s.args), func(arg string) bool { return arg == "set" }); len(args) > 1 && s.Changes {
			r.config.Add(args[0], args[1])
		}
	}
}

func (r *repository) extend(h history) { r.refs[r.head()] = slices.Concat(r.refs[r.head()], h) }

func (r *repository) switchTo(branch string) {
	r.previous, r.branch = r.branch, branch
	delete(r.refs, "HEAD")
}

func (r *repository) playReset(s step) {
	revisions, paths := s.parted(r.Disk)
	if len(revisions) == 0 || len(paths) > 0 {
		return
	}
	to := r.resolve(revisions[0])
	if len(to) == 0 {
		return
	}
	// What the commits held is now in the working tree alone.
	if !s.has("--hard", "--keep", "--merge") && r.orphans(r.head(), to) {
		r.tree.pending = append(r.tree.pending, step{Command: s.Command, sub: uncommit, touched: s.touched})
	}
	r.refs[r.head()] = to
}

// creates returns the branch that a checkout or switch makes, or "".
func (s step) creates() string { return s.value("-b", "-B", "--create", "--force-create", "--orphan") }

func (r *repository) playSwitch(s step) {
	revisions, paths := s.parted(r.Disk)
	// A branch may share its name with a folder.
	if _, isBranch := r.refs[heads+s.arg(0)]; s.sub == "switch" || s.creates() != "" || isBranch && len(s.Words) > 0 && !slices.Contains(s.Words, "--") && len(s.args) == 1 {
		revisions, paths = s.args, nil
	}
	start := cmp.Or(append(slices.Clip(revisions), "HEAD")...)
	if start == "-" || start == "@{-1}" {
		start = cmp.Or(r.previous, strings.TrimPrefix(r.ask("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "@{-1}"), heads), action.Unknown)
	}
	_, local := r.refs[heads+start]
	_, remote := r.refs[remotes+start]
	switch name := s.creates(); {
	case len(paths) > 0 || start == "HEAD" && name == "" && !s.has("--detach"):
	case name != "" || remote && s.has("--track"):
		_, namesake, _ := strings.Cut(start, "/")
		name = cmp.Or(name, namesake)
		if r.refs[heads+name] = r.resolve(start); s.has("--orphan") {
			r.refs[heads+name] = history{}
		} else if remote && !s.has("--no-track") {
			r.track(name, start)
		}
		r.switchTo(name)
	case s.has("--detach") || !local && len(r.resolve(start)) > 0:
		h := r.resolve(start)
		r.switchTo("")
		r.refs["HEAD"] = h
	default:
		if r.switchTo(start); !local {
			r.refs[heads+start] = r.refs[remotes+"origin/"+start]
		}
	}
}

func (r *repository) track(branch, upstream string) {
	remote, name, _ := strings.Cut(upstream, "/")
	r.config.Add("branch."+branch+".remote", remote)
	r.config.Add("branch."+branch+".merge", heads+name)
}

// fromTo returns the two names of a branch that is moved or copied.
func (r *repository) fromTo(s step) (from, to string) {
	if len(s.args) == 1 {
		return r.branch, s.args[0]
	}
	return s.arg(0), s.arg(1)
}

func (r *repository) playBranch(s step) {
	switch {
	case s.printsBranch():
		r.printed = r.branch
	case s.sub == "symbolic-ref" && len(s.args) == 2 && s.args[0] == "HEAD":
		r.switchTo(strings.TrimPrefix(s.args[1], heads))
	case s.sub != "branch" || !s.Changes || s.has("--remotes"):
	case s.has("--set-upstream-to"):
		r.track(cmp.Or(s.arg(0), r.branch), s.value("--set-upstream-to"))
	case s.has("-D", "--delete"):
		for _, name := range s.args {
			delete(r.refs, heads+name)
		}
	case s.has("--move", "--copy"):
		from, to := r.fromTo(s)
		if r.refs[heads+to] = r.refs[heads+from]; s.has("--move") && from != to {
			if delete(r.refs, heads+from); from == r.branch {
				r.branch = to
			}
		}
	case len(s.args) > 0:
		r.refs[heads+s.args[0]] = r.resolve(cmp.Or(s.arg(1), "HEAD"))
	}
}

// printsBranch reports whether the command prints the present branch's name.
func (s step) printsBranch() bool {
	return s.sub == "branch" && s.has("--show-current") || len(s.args) == 1 && s.args[0] == "HEAD" && (s.sub == "symbolic-ref" || s.has("--abbrev-ref"))
}

// named returns the branch that an operand stands for. An unknown one is taken
// for the name that the call has had git print, unless another program gave it.
func (r *repository) named(s step, operand string) string {
	other := func(e action.Effect) bool { return e.Kind == action.Run && !newStep(e.Command, nil).printsBranch() }
	if r.printed != "" && operand == action.Unknown && !slices.ContainsFunc(slices.Concat(s.Substituted, s.Piped), other) {
		return r.printed
	}
	return operand
}

func (r *repository) playPush(s step) {
	p := r.resolvePush(s)
	for _, u := range p.updates {
		if u.source == "" {
			delete(r.refs, remotes+p.remote+"/"+u.target)
		} else {
			r.refs[remotes+p.remote+"/"+u.target] = r.resolve(u.source)
		}
	}
}
