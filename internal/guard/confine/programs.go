package confine

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/match"
)

// login is a set of files that some commands cannot work without.
type login struct {
	// commands holds run patterns parted by commas. In each, "a|b" is either word.
	commands string
	// files holds path patterns parted by spaces.
	files string
}

const (
	gitLogins   = "~/.ssh/ ~/.git-credentials ~/.netrc ~/.config/gh/"
	signingKeys = "~/.gnupg/ ~/.ssh/"
	cloudLogins = "~/.aws/ ~/.azure/ ~/.config/gcloud/"
	kubeLogins  = "~/.kube/ *kubeconfig* " + cloudLogins

	installs = "npm install|i|ci|add|update, pnpm install|i|add|update|up, yarn install|add|upgrade|up, bun install|i|add|update"
	signs    = "git commit|tag|merge|pull|rebase|cherry-pick|revert|am"
)

var logins = []login{
	{"git fetch|pull|push|clone|ls-remote|submodule|lfs, git remote update|show|prune|set-head, gh, glab", gitLogins},
	{"git commit|merge -S, git tag -s, gpg", signingKeys},
	{"ssh|scp|sftp|rsync|ssh-add|ssh-copy-id|ansible|ansible-playbook", "~/.ssh/ *.pem id_*"},
	{"go get|install, go mod tidy|download|vendor, cargo fetch|update|add, bundle install|update", gitLogins},
	{installs + ", npm|pnpm|yarn|bun publish|view|info|whoami|outdated|audit|search|dist-tag, yarn npm", "~/.npmrc .npmrc " + gitLogins},
	{"pip|pip3 install|download, uv sync|lock|add|pip, poetry install|lock|add|update", gitLogins},
	{"twine upload", "~/.pypirc .pypirc"},
	{"cargo publish|yank|owner", "~/.cargo/"},
	{"gem push|yank|owner", "~/.gem/"},
	{"docker pull|push|build|buildx|create|run|manifest|search, docker compose pull|push|build|up|run, docker-compose pull|push|build|up|run", "~/.docker/"},
	{"aws|eksctl, sam deploy|sync|logs|list, cdk deploy|diff|bootstrap|destroy", "~/.aws/ ~/.kube/"},
	{"gcloud|gsutil|bq", "~/.config/gcloud/ ~/.kube/"},
	{"az", "~/.azure/ ~/.kube/"},
	{"kubectl|oc|helm|flux|argocd|stern", kubeLogins},
	// A plan made from a decoy's values would put them on real servers.
	{"terraform|tofu|terragrunt init|plan|apply|destroy|import|refresh|state|output|show|workspace, pulumi preview|up|refresh|destroy|stack",
		"~/.terraform.d/ *.tfstate *.tfstate.* *.tfvars *.tfvars.json " + kubeLogins + " " + gitLogins},
	{"vault", "~/.vault-token"},
	{"psql|pg_dump|pg_restore|createdb", "~/.pgpass"},
	{"mysql|mariadb|mysqldump", "~/.my.cnf"},
	{"curl -n, curl --netrc, wget", "~/.netrc"},
	{"claude", "~/.claude/ ~/.claude.json"},
	{"codex", "~/.codex/"},
	{"gemini", "~/.gemini/"},
	{"copilot", "~/.copilot/ ~/.config/github-copilot/"},
	{"opencode", "~/.local/share/opencode/"},
}

const (
	// pushes are the commands whose push the guard has judged.
	pushes = "git push, git subtree push, gh pr create|merge, gh repo create|sync, glab mr create"
	// hookInstallers write git's hooks, as a package's install script may.
	hookInstallers = installs + ", npm run prepare, husky, lefthook|pre-commit|simple-git-hooks|overcommit install, git lfs install"
	// needOutside need setuid helpers or a namespace of their own.
	needOutside = "podman|podman-compose|buildah|toolbox|distrobox|snap|flatpak|sudo|doas|su|pkexec|crontab|fusermount|fusermount3|sshfs"
	// lookOutside see other calls' processes, or Heeler's state, only from outside.
	lookOutside = "lsof|ss|netstat|fuser|heeler"
	searches    = "grep|egrep|fgrep|rg|ag|ack|ugrep, git grep"
	copies      = "cp|mv|install|tar|zip|7z|cpio|rsync|scp|rclone|docker|aws|gsutil, git add"
	// namesWhatItReads shows no untracked file that the guard does not find in its arguments.
	namesWhatItReads = "[|basename|cat|cd|cut|dirname|echo|false|grep|head|ls|nl|printf|pwd|sleep|sort|tail|test|tr|true|uniq|wc, git status|diff|log|show|branch|rev-parse"
	// plain programs run no code, so that the guard has seen all that they do.
	plain = "[|basename|cat|cd|chmod|cp|cut|dirname|echo|false|grep|head|kill|ln|ls|mkdir|mv|printf|pwd|rm|rmdir|sed|sleep|sort|" +
		"tail|tee|test|touch|tr|true|uniq|wc|xargs, git clean|worktree|stash|status|remote|log|branch|rev-parse"
)

// is reports whether the command is one of a list in the form of login.commands.
func is(c *action.Command, list string) bool {
	for pattern := range strings.SplitSeq(list, ", ") {
		programs, rest, _ := strings.Cut(pattern, " ")
		if !strings.Contains(programs, c.Program) || !slices.Contains(strings.Split(programs, "|"), c.Program) {
			continue
		}
		// Besides the program, one word may have alternatives.
		words := strings.Fields(c.Program + " " + rest)
		at := max(0, slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "|") }))
		for word := range strings.SplitSeq(words[at], "|") {
			if words[at] = word; match.Command(strings.Join(words, " "), c) {
				return true
			}
		}
	}
	return false
}

// Call is what the guard found in a shell call.
type Call struct {
	Effects []action.Effect
	// Reveal holds the run patterns of the commands that see the project's secret
	// files, and Revealed says that a human has let every command see all of them.
	Reveal   []string
	Revealed bool
}

// commands returns those that the call runs on this machine.
func (c Call) commands() []*action.Command {
	var commands []*action.Command
	for _, e := range c.Effects {
		if e.Kind == action.Run && e.Command != nil && e.Command.Local() && !e.Command.Help {
			commands = append(commands, e.Command)
		}
	}
	return commands
}

// runs returns the first program of the call that is on the list, or "".
func (c Call) runs(list string) string {
	for _, command := range c.commands() {
		if is(command, list) || strings.HasPrefix(list, installs) && command.Program == "yarn" && len(command.Operands) == 0 {
			return command.Program
		}
	}
	return ""
}

// OnlySearches reports whether the call searches, and would copy no decoy anywhere.
func (c Call) OnlySearches() bool { return c.runs(searches) != "" && c.runs(copies) == "" }

// ReadsByName reports whether all that the call does is to read files which the guard
// has judged one by one. It then needs no mask that is not there yet, and no permit to see one.
func (c Call) ReadsByName() bool {
	return !c.Revealed && !slices.ContainsFunc(c.Effects, func(e action.Effect) bool {
		return e.Kind != action.Read && e.Kind != action.Run || e.Tree != nil || e.Unresolved()
	}) && !slices.ContainsFunc(c.commands(), func(command *action.Command) bool {
		return !is(command, namesWhatItReads) && !printsLines(command) || match.AnyCommand(c.Reveal, command) ||
			slices.ContainsFunc(command.Words, func(word string) bool { return strings.HasPrefix(word, "--files0") })
	})
}

// printsLines reports whether the command is `sed -n 1,40p`, which is how Codex reads a file.
func printsLines(c *action.Command) bool {
	return c.Program == "sed" && len(c.Words) >= 2 && c.Words[0] == "-n" && strings.Trim(c.Words[1], "0123456789,;$p") == "" &&
		!slices.ContainsFunc(c.Words[2:], func(word string) bool { return strings.HasPrefix(word, "-") })
}

// IsPlain reports whether the guard has seen all that the call does.
func (c Call) IsPlain() bool {
	return !slices.ContainsFunc(c.commands(), func(command *action.Command) bool { return !is(command, plain+", "+lookOutside) })
}

// Hint returns advice for a call that confinement would mislead without a word.
func (c Call) Hint() string {
	if program := c.runs(lookOutside); program != "" && !c.IsPlain() && c.runs(needOutside) == "" {
		return "Heeler: beside a program that runs code, `" + program + "` sees neither other calls' processes nor checkpoints. If it finds nothing, run it in a call of its own."
	}
	return ""
}

// Permit works out what the call needs, under the plan of the checkout at root.
func (c Call) Permit(p Plan, root, home string) Permit {
	isPlain := c.IsPlain()
	permit := Permit{
		// `git remote -v` would show the address that turns pushes away.
		Push:    c.runs(pushes) != "" || isPlain,
		Hooks:   c.runs(hookInstallers) != "",
		Outside: c.runs(needOutside),
	}
	if permit.Outside == "" && isPlain {
		permit.Outside = c.runs(lookOutside)
	}
	var needed []string
	for _, l := range logins {
		if c.runs(l.commands) != "" {
			needed = append(needed, strings.Fields(l.files)...)
		}
	}
	if p.Signs && c.runs(signs) != "" {
		needed = append(needed, strings.Fields(signingKeys)...)
	}
	revealed := c.Revealed || slices.ContainsFunc(c.commands(), func(command *action.Command) bool { return match.AnyCommand(c.Reveal, command) })
	for _, m := range p.Masks {
		place := match.Locate(m.Name, root, home)
		place.Dir = m.Kind == Folder
		if m.Kind != Denied && match.AnyPath(needed, place) || revealed && m.Kind == Secret || c.Revealed && m.Kind == Login || isPlain && c.changes(m) {
			permit.Keep = append(permit.Keep, m.Path)
		}
	}
	return permit
}

// changes reports whether the call writes or removes the file, which the guard or
// the user has agreed to and a read-only decoy would prevent.
func (c Call) changes(m Mask) bool {
	return slices.ContainsFunc(c.Effects, func(e action.Effect) bool {
		return (e.Kind == action.Write || e.Kind == action.Delete) && (e.Path == m.Name || e.Kind == action.Delete && fsys.Within(m.Name, e.Path))
	})
}
