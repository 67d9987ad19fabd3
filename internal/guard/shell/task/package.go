// Package task reads the files in which a project gives its commands names:
// package.json and composer.json, Makefiles, justfiles and Taskfiles. It returns the shell
// text behind a name, with action.Unknown for what only running would tell.
package task

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"heeler/internal/match"
)

// Package is a package.json or a composer.json.
type Package struct {
	Name    string           `json:"name"`
	Scripts map[string]lines `json:"scripts"`
}

// lines is one command, or Composer's list of them.
type lines []string

func (l *lines) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*l = lines{one}
		return nil
	}
	// A value of another shape is no script, and spoils none of the others.
	_ = json.Unmarshal(data, (*[]string)(l))
	return nil
}

// ParsePackage reads a manifest. A broken one has no scripts, as for npm itself.
func ParsePackage(text string) Package {
	var p Package
	_ = json.Unmarshal([]byte(text), &p)
	return p
}

// Commands returns what running a script with arguments runs, its pre and post
// scripts included. A "*" in the name is npm-run-all's.
func (p Package) Commands(name string, args []string) []string {
	var commands []string
	if strings.Contains(name, "*") {
		for _, script := range slices.Sorted(maps.Keys(p.Scripts)) {
			if match.Word(name, script) {
				commands = append(commands, p.Scripts[script]...)
			}
		}
		return commands
	}
	for _, line := range p.Scripts[name] {
		// Composer marks its own PHP, itself and other scripts with "@".
		if rest, marked := strings.CutPrefix(line, "@"); marked {
			if line = rest; !strings.HasPrefix(rest, "php ") && !strings.HasPrefix(rest, "composer ") {
				line = "composer run " + rest
			}
		}
		for _, arg := range args {
			line += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		commands = append(commands, line)
	}
	if commands == nil {
		return nil
	}
	return slices.Concat(p.Scripts["pre"+name], commands, p.Scripts["post"+name])
}

// IsOwnCommand reports whether a package manager takes the word for a command of
// its own, and not for the name of a script.
func IsOwnCommand(manager, word string) bool {
	if manager == "npm" {
		return !slices.Contains([]string{"test", "start", "stop", "restart"}, word)
	}
	return slices.Contains([]string{"pnpm", "yarn", "bun", "composer"}, manager) && slices.Contains([]string{
		"add", "audit", "config", "create", "dlx", "exec", "i", "info", "init", "install", "link", "list", "ls", "outdated", "pack",
		"publish", "remove", "require", "rm", "run", "update", "upgrade", "version", "why", "x",
	}, word)
}
