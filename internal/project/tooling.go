package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/shell/task"
	"heeler/internal/policy"
)

// manager returns the package manager that named finds, or else the first whose
// file is there. A package of a workspace has neither, so it looks upwards too.
func manager(root string, named func(*git.Repo) string, byFile ...[2]string) string {
	for dir, top := root, cmp.Or(git.Top(root), root); ; dir = filepath.Dir(dir) {
		files := git.Open(dir)
		if name := named(files); name != "" {
			return name
		}
		if i := slices.IndexFunc(byFile, func(row [2]string) bool { return files.Exists(row[0]) }); i >= 0 {
			return byFile[i][1]
		}
		if dir == top {
			return ""
		}
	}
}

// nodeRunner returns the package manager that a JavaScript project uses.
func nodeRunner(root string) string {
	named := func(files *git.Repo) string {
		manifest := client.ReadConfig(files, "package.json")
		name, _, _ := strings.Cut(cmp.Or(manifest.Text("packageManager"), manifest.Text("devEngines", "packageManager", "name")), "@")
		return cmp.Or(client.If(slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name), name)...)
	}
	return cmp.Or(manager(root, named, [][2]string{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}, {"package-lock.json", "npm"},
		{"npm-shrinkwrap.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"}, {".yarnrc.yml", "yarn"}, {"bunfig.toml", "bun"},
	}...), "npm")
}

// pythonRunner returns the tool that runs commands in a Python project's environment, or "".
func pythonRunner(root string) string {
	byFile := [][2]string{
		{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"pixi.lock", "pixi"}, {"Pipfile.lock", "pipenv"}, {"Pipfile", "pipenv"},
	}
	// A library often commits no lock file, and its manifest then tells.
	manifest := client.ReadConfig(git.Open(root), "pyproject.toml")
	runner := manager(root, func(*git.Repo) string { return "" }, byFile...)
	for _, tool := range []string{"uv", "poetry", "pdm", "pixi"} {
		if runner == "" && manifest.Get("tool", tool) != nil {
			runner = tool
		}
	}
	return runner
}

// testCommand returns a preset's test command, through the project's own package manager.
func testCommand(root string, preset policy.Preset) string {
	switch preset.Name {
	case "node":
		// "bun test" is Bun's own runner, and not the project's script.
		return strings.Replace(nodeRunner(root), "bun", "bun run", 1) + " test"
	case "python":
		if runner := pythonRunner(root); runner != "" {
			return runner + " run pytest"
		}
	}
	return preset.Suggested.Test
}

// DevServer returns the command that starts the project for development, or "".
func DevServer(root string) string {
	files := git.Open(root)
	manifest, _ := files.Read("package.json")
	scripts := task.ParsePackage(string(fsys.Normalize(manifest))).Scripts
	for _, name := range []string{"dev", "serve", "start"} {
		if scripts[name] != nil {
			return nodeRunner(root) + " run " + name
		}
	}
	for _, server := range [][2]string{{"manage.py", "python manage.py runserver"}, {"bin/rails", "rails server"}, {"artisan", "php artisan serve"}} {
		if files.Exists(server[0]) {
			return server[1]
		}
	}
	return ""
}
