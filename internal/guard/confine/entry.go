package confine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/fsys"
)

// Entry is how one client's shells get to [Main].
type Entry struct {
	// Script is the file that they source. zsh finds it by the .zshenv beside it.
	Script string
	// When is a shell condition that tells a tool call's shell from the client's
	// others, such as a hook's. It may be empty.
	When string
	// Getenv is the client's environment, whose own start-up files must still load.
	Getenv func(string) string
}

// Quote returns text as one word of a POSIX shell.
func Quote(text string) string {
	quoted, err := syntax.Quote(text, syntax.LangPOSIX)
	if err != nil {
		// What POSIX cannot escape stands for itself between single quotes.
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return quoted
}

// Install writes the entry scripts, unless they are current. They name the binary
// by its whole path, because a login shell may reset PATH.
func (s Store) Install(e Entry) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	const header = "# Written by Heeler, which runs an agent's shell call again with decoys over secret files.\n"
	enter := fmt.Sprintf("if [ -z \"${%s-}\" ] && [ -x %s ] && %s; then\n  %[2]s %[4]s %s %s $$\n  exit $?\nfi\n",
		Marker, Quote(binary), cmp.Or(e.When, "true"), Command, shellStep, Quote(s.State))
	theirs := func(variable string) string {
		if value := e.Getenv(variable); !fsys.Within(value, s.State) {
			return value
		}
		return ""
	}
	bash, zsh := header+enter, header+enter+"unset ZDOTDIR\n"
	if file := theirs("BASH_ENV"); file != "" {
		bash += fmt.Sprintf("if [ \"${BASH_ENV-}\" = %s ] && [ -f %s ]; then . %[2]s; fi\n", Quote(e.Script), Quote(file))
	}
	if dir := theirs("ZDOTDIR"); dir != "" {
		zsh += "export ZDOTDIR=" + Quote(dir) + "\n"
	}
	zsh += `if [ -f "${ZDOTDIR:-$HOME}/.zshenv" ]; then . "${ZDOTDIR:-$HOME}/.zshenv"; fi` + "\n"
	return errors.Join(keep(e.Script, bash), keep(filepath.Join(filepath.Dir(e.Script), ".zshenv"), zsh))
}

func keep(file, text string) error {
	if has, err := fsys.Read(file, maxStored); err == nil && bytes.Equal(has, []byte(text)) {
		return nil
	}
	return fsys.WriteFile(file, []byte(text), 0o600)
}

// trustTry is how long the outcome of [Try] is taken to hold.
const trustTry = 10 * time.Minute

// Possible is [Try], remembered for a while.
func (s Store) Possible(now time.Time) error {
	file := s.path("possible")
	if info, err := os.Stat(file); err == nil && now.Sub(info.ModTime()).Abs() < trustTry {
		return nil
	}
	if err := Try(); err != nil {
		return err
	}
	return fsys.WriteFile(file, nil, 0o600)
}
