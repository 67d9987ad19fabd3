package forecast

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
)

// hosting is for the programs of GitHub and GitLab.
func (f *forecast) hosting(s step) {
	r := f.repository(s)
	switch {
	case s.is("pr", "checkout"), s.is("mr", "checkout"):
		r.pending, f.switched = append(r.pending, s), true
	case s.is("pr", "close") && s.has("-d", "--delete-branch"):
		f.add(Outcome{Kind: Push, Does: "delete the remote's branch of a pull request that is not merged"})
	case s.is("repo", "sync") && len(s.args) > 1:
		r.hosted(s, update{source: "HEAD", target: s.value("-b", "--branch"), forced: s.has("--force")})
	case s.is("repo", "sync") && s.has("--force"):
		r.settle()
		r.loses(r.unpushed(false), Outcome{Does: "reset a branch that has unpushed work"}, "reset a branch")
	case s.is("repo", "create") && s.has("--push"):
		f.add(Outcome{Kind: NewRemote, Does: "push to a remote that was not configured before this call"})
	case s.sub == "api":
		f.api(r, s)
	}
}

// hosted records an update that a server makes. Without a target it is one of
// the default branch.
func (r *repository) hosted(s step, u update) {
	r.settle()
	if u.target == "" && r.git != nil {
		u.target = r.git.DefaultBranch("origin")
	}
	u.target = cmp.Or(strings.TrimPrefix(u.target, heads), "main")
	r.moves(s, "origin", u)
}

func (f *forecast) api(r *repository, s step) {
	fields := map[string]string{}
	for _, field := range slices.Concat(s.values("--raw-field"), s.values("--field")) {
		key, value, _ := strings.Cut(field, "=")
		fields[key] = value
	}
	endpoint, query, _ := strings.Cut(s.arg(len(s.args)-min(1, len(s.args))), "?")
	parameters, _ := url.ParseQuery(query)
	field := func(key string) string {
		if s.has("--input") {
			return cmp.Or(fields[key], action.Unknown)
		}
		return cmp.Or(fields[key], parameters.Get(key))
	}
	method := strings.ToUpper(s.value("--method"))
	if method == "GET" || method == "" && len(fields) == 0 && !s.has("--input") {
		return
	}
	u := update{source: "HEAD", forced: field("force") != "" && field("force") != "false"}
	if method == "DELETE" {
		u.source = ""
	}
	after := func(part string) (string, bool) {
		_, rest, found := strings.Cut(endpoint+"/", "/"+part+"/")
		rest, _ = url.PathUnescape(strings.TrimSuffix(rest, "/"))
		return rest, found
	}
	is := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(endpoint+"/", "/"+part+"/") })
	}
	ref, isRef := after("git/refs")
	branch, isBranch := after("repository/branches")
	switch {
	case isRef && ref != "":
		u.target = "refs/" + ref
	case isRef:
		u.target = field("ref")
	case isBranch && method == "DELETE":
		u.target = branch
	case is("repository/tags"):
		u.target = tags + field("tag_name")
	case is("contents", "repository/files", "merge-upstream") || strings.HasSuffix(endpoint, "/repository/commits"):
		u.source, u.target = "HEAD", field("branch")
	case is("merges"):
		u.target = field("base")
	case endpoint == "graphql" && slices.ContainsFunc([]string{"createCommitOnBranch", "updateRef", "deleteRef", "mergeBranch"}, func(name string) bool { return strings.Contains(fields["query"], name) }):
		u.target = action.Unknown
	default:
		return
	}
	r.hosted(s, u)
}

// argument returns the first of an MCP tool's arguments with one of the names,
// which are given in lower case and without separators.
func (f *forecast) argument(names ...string) string {
	for _, name := range names {
		for _, arg := range f.Args {
			if strings.Join(match.NameWords(arg.Key), "") == name && arg.Value != "false" {
				return arg.Value
			}
		}
	}
	return ""
}

// tool is for the MCP tools of a git host, and those that run git here.
func (f *forecast) tool(name string) {
	words := match.NameWords(name)
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	s := newStep(&action.Command{Dir: f.Dir}, f.touched)
	branch := f.argument("branch", "branchname", "ref", "refname")
	u := update{source: "HEAD", target: branch, forced: f.argument("force") != ""}
	changes := has("create", "update", "delete", "remove", "push", "write", "put", "edit")
	switch onHost := f.argument("owner", "projectid", "reposlug", "repositoryid") != ""; {
	case !onHost:
		if has("git") || strings.EqualFold(f.effects[f.at].Server, "git") {
			f.gitTool(has, branch)
		}
		return
	case !changes || has("pull", "merge", "issue", "comment", "note", "release", "protection", "wiki"):
		return
	case has("tag"):
		u.target = tags + f.argument("tagname", "tag", "name")
	case has("branch", "ref") && has("delete", "remove"):
		u.source, u.target = "", cmp.Or(branch, f.argument("name"), action.Unknown)
	case !has("file", "files", "commit", "ref", "push"):
		return
	}
	f.repository(s).hosted(s, u)
}

// gitTool reads a tool such as git_reset as the command that it stands for.
func (f *forecast) gitTool(has func(...string) bool, branch string) {
	verb := f.argument("operation", "action", "mode", "subcommand")
	deletes := has("delete", "remove") || verb == "delete" || verb == "remove"
	var words []string
	switch {
	case has("stash"):
		if words = []string{"stash", cmp.Or(verb, "list"), f.argument("stashref", "stash", "ref")}; has("drop", "clear") {
			words[1] = "clear"
		}
	case has("push"):
		if target := f.argument("remotebranch"); target != "" {
			branch = cmp.Or(branch, "HEAD") + ":" + target
		}
		words = []string{"push", cmp.Or(f.argument("remote"), "origin"), branch}
	case has("reset"):
		words = []string{"reset", "--" + cmp.Or(verb, "mixed"), f.argument("target", "commit", "ref")}
	case has("branch") && deletes:
		words = []string{"branch", "--delete", cmp.Or(branch, f.argument("name"))}
	case has("worktree") && deletes:
		words = []string{"worktree", "remove", f.argument("worktreepath", "worktree", "name")}
	case has("checkout"):
		words = []string{"checkout", cmp.Or(branch, f.argument("target", "branchorpath"))}
	case has("clean"):
		words = []string{"clean", "-d"}
	case has("commit"):
		words = []string{"commit"}
	default:
		return
	}
	for _, flag := range [...]string{"force", "force-with-lease", "tags", "delete", "hard", "no-verify", "dry-run"} {
		if f.argument(strings.ReplaceAll(flag, "-", "")) != "" {
			words = append(words, "--"+flag)
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	c := &program.Parse(append([]string{"git"}, words...)).Command
	if c.Words, c.Dir = words, f.Disk.Abs(f.Dir, f.argument("repopath", "directory", "cwd", "path")); !c.DryRun {
		f.run(c)
	}
}
