package restore

import (
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/match"
)

// tools says which programs in a call have a right to a protected file.
type tools struct {
	// Owns holds the names of the files that they keep, and the two marks below.
	Owns []string `json:"owns,omitempty"`
	// GitAlone says that the call runs nothing but git, to move between commits.
	GitAlone bool `json:"git_alone,omitempty"`
}

// The marks of a program that installs git hooks, and of git where it merges.
const (
	installsHooks = "/hooks"
	merges        = "/merge"
)

func (t *tools) join(other tools) {
	t.Owns, t.GitAlone = append(t.Owns, other.Owns...), t.GitAlone && other.GitAlone
}

// owner is a program that, with one of some verbs or with any, writes some files.
type owner struct{ programs, verbs, files string }

const (
	nodeVerbs  = "install i ci add remove rm uninstall un update up upgrade dedupe prune link unlink audit version import init create"
	nodeFiles  = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb"
	installers = "husky lefthook pre-commit prek simple-git-hooks overcommit yorkie git-lfs"
	gitMerges  = "merge pull rebase cherry-pick revert stash switch checkout"
)

var owners = [...]owner{
	{"npm", nodeVerbs + " shrinkwrap", "package-lock.json npm-shrinkwrap.json"},
	{"yarn", nodeVerbs + " -", "yarn.lock"},
	{"pnpm", nodeVerbs + " patch-commit", "pnpm-lock.yaml"},
	{"bun", nodeVerbs, "bun.lock bun.lockb yarn.lock"},
	{"npx bunx pnpx expo ng nx lerna shadcn", "install add remove update upgrade init bootstrap version migrate", nodeFiles},
	{"deno", "", "deno.lock"},
	{"go", "mod get work generate -mod=mod", "go.sum"},
	{"go", "", "go.work.sum"},
	{"cargo maturin tauri wasm-pack", "", "Cargo.lock"},
	{"poetry", "add remove lock update install sync", "poetry.lock"},
	{"uv", "", "uv.lock"},
	{"pdm", "add remove lock update install sync", "pdm.lock"},
	{"pipenv", "install uninstall lock update upgrade", "Pipfile.lock"},
	{"bundle bundler rails", "", "Gemfile.lock"},
	{"composer", "install update upgrade require remove create-project bump", "composer.lock symfony.lock"},
	{"gradle gradlew", "", "gradle.lockfile"},
	{"dotnet nuget", "", "packages.lock.json"},
	{"pod flutter", "", "Podfile.lock"},
	{"swift xcodebuild", "", "Package.resolved"},
	{"dart flutter", "", "pubspec.lock"},
	{"mix", "", "mix.lock"},
	{"nix", "", "flake.lock"},
	{"helm", "dependency dep", "Chart.lock"},
	{"terraform tofu terragrunt", "init providers", ".terraform.lock.hcl"},
	{"npm pnpm yarn", "config login logout adduser", ".npmrc"},
	{"kubectl kind k3d minikube aws gcloud az doctl", "", "kubeconfig"},
	{installers, "", installsHooks},
	{"git", "lfs", installsHooks},
	{"git", gitMerges, merges},
	{"gh glab", "checkout sync", merges},
}

// taskFiles are read for the runners whose tasks the guard cannot see into.
var taskFiles = [...][2]string{
	{"task", "Taskfile.yml Taskfile.yaml"}, {"mise", "mise.toml .mise.toml"}, {"rake", "Rakefile"}, {"mage", "magefile.go"},
	{"invoke inv", "tasks.py"}, {"nox", "noxfile.py"}, {"tox", "tox.ini"}, {"poe", "pyproject.toml"},
}

// maxScript bounds a script that is searched for the programs that it starts.
const maxScript = 256 << 10

func toolsOf(root string, effects []action.Effect) tools {
	t, alone := tools{}, true
	for _, e := range effects {
		if !guard.RunsUnseen(e) {
			continue
		}
		c := e.Command
		if alone = alone && c != nil && onlyMoves(c); c == nil {
			continue
		}
		words := append([]string{c.Program}, c.Words...)
		t.find(words)
		// A lockfile that no row knows mostly has its program's name.
		t.own(c.Program + ".lock")
		for _, name := range scripts(c) {
			t.search(c.Dir, name)
		}
		if match.Listed("npm pnpm yarn bun", c.Program) && slices.ContainsFunc(t.Owns, func(name string) bool { return match.Listed(nodeFiles, name) }) {
			t.findInstaller(root, c.Dir)
		}
	}
	t.GitAlone = alone && slices.Contains(t.Owns, merges)
	return t
}

// onlyMoves reports whether a command is git's, and takes content only from commits.
func onlyMoves(c *action.Command) bool {
	if c.Program != "git" || len(c.Operands) == 0 || slices.Contains(c.Flags, "-c") && c.Operands[0].Text != "switch" {
		return false
	}
	return match.Listed(gitMerges+" fetch add reset restore clean branch", c.Operands[0].Text)
}

// scripts returns the files that may hold the code which a command runs.
func scripts(c *action.Command) (names []string) {
	if strings.Contains(c.Path, "/") {
		names = append(names, c.Path)
	}
	if len(c.Operands) > 0 && (match.Listed("sh bash zsh dash node ruby perl pwsh powershell tsx", c.Program) || strings.HasPrefix(c.Program, "python")) {
		names = append(names, c.Operands[0].Text)
	}
	for _, row := range taskFiles {
		if match.Listed(row[0], c.Program) {
			names = append(names, strings.Fields(row[1])...)
		}
	}
	return names
}

func readScript(dir, name string) string {
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		name = filepath.Join(filepath.FromSlash(dir), name)
	}
	text, _ := fsys.Read(name, maxScript) // what cannot be read names no program
	if slices.Contains(text, 0) {
		return ""
	}
	return string(text)
}

// search finds the programs in a script's text, in any language.
func (t *tools) search(dir, name string) {
	for line := range strings.Lines(readScript(dir, name)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\"'`,;()[]{}&|", r) })
		for i := range words {
			t.find(words[i:])
		}
	}
}

// find notes what a program owns, given with its arguments.
func (t *tools) find(words []string) {
	program := strings.TrimPrefix(words[0], "./")
	for _, o := range owners {
		if match.Listed(o.programs, program) && (o.verbs == "" || hasVerb(o.verbs, words[1:])) {
			t.own(strings.Fields(o.files)...)
		}
	}
}

// hasVerb looks past flags and their values, but not into a script's name. The
// verb "-" stands for none.
func hasVerb(verbs string, args []string) bool {
	bare := true
	for _, arg := range args[:min(len(args), 6)] {
		if match.Listed(verbs, arg) && arg != "-" {
			return true
		}
		if match.Listed("run run-script exec test", arg) {
			return false
		}
		bare = bare && strings.HasPrefix(arg, "-")
	}
	return bare && match.Listed(verbs, "-")
}

// findInstaller looks whether an install brings git hooks with it.
func (t *tools) findInstaller(root, dir string) {
	text := strings.ToLower(readScript(root, "package.json") + readScript(dir, "package.json"))
	if namesInstaller(text) || strings.Contains(text, "core.hookspath") {
		t.own(installsHooks)
	}
}

func namesInstaller(text string) bool {
	return slices.ContainsFunc(strings.Fields(installers+" pre_commit SKIP_SIMPLE_GIT_HOOKS"), func(name string) bool { return strings.Contains(text, name) })
}

func (t *tools) own(names ...string) {
	for _, name := range names {
		if !slices.Contains(t.Owns, name) {
			t.Owns = append(t.Owns, name)
		}
	}
}
