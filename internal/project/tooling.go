package project

import (
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/shell/task"
)

// nodeRunner returns the package manager that a JavaScript project uses.
func nodeRunner(files *git.Repo) string {
	for _, lock := range [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}} {
		if files.Exists(lock[0]) {
			return lock[1]
		}
	}
	return "npm"
}

// DevServer returns the command that starts the project for development, or "".
func DevServer(root string) string {
	files := git.Open(root)
	manifest, _ := files.Read("package.json")
	scripts := task.ParsePackage(string(fsys.Normalize(manifest))).Scripts
	for _, name := range []string{"dev", "serve", "start"} {
		if scripts[name] != nil {
			return nodeRunner(files) + " run " + name
		}
	}
	for _, server := range [][2]string{{"manage.py", "python manage.py runserver"}, {"bin/rails", "rails server"}, {"artisan", "php artisan serve"}} {
		if files.Exists(server[0]) {
			return server[1]
		}
	}
	return ""
}
