package guard

import (
	"os"
	"path/filepath"

	"heeler/internal/action"
	"heeler/internal/guard/shell/windows"
)

// dialect returns the language in which a call's script is read.
func (e *Env) dialect(call action.Call) action.Dialect {
	switch {
	case call.Dialect != "":
		return call.Dialect
	case e.Windows:
		return windows.Dialect(call.Script)
	}
	return action.POSIX
}

// addWindows adds what only Windows has: more variables that name folders, and other
// places for the login files that the rules know by their names on Unix.
func (e *Env) addWindows() {
	for _, name := range [...]string{
		"SYSTEMDRIVE", "SYSTEMROOT", "WINDIR", "COMSPEC", "PROGRAMDATA", "PROGRAMFILES", "PUBLIC", "ONEDRIVE", "USERNAME",
	} {
		e.Vars[name] = os.Getenv(name)
	}
	drive := filepath.VolumeName(e.Home)
	e.Vars["HOMEDRIVE"], e.Vars["HOMEPATH"] = drive, e.Home[len(drive):]
	for _, login := range [...]struct{ variable, name, usual string }{
		{"APPDATA", "GitHub CLI", ".config/gh"},
		{"APPDATA", "gcloud", ".config/gcloud"},
		{"APPDATA", "gnupg", ".gnupg"},
		{"APPDATA", "terraform.d", ".terraform.d"},
		{"APPDATA", "postgresql/pgpass.conf", ".netrc"}, // the rules know .pgpass by its name, not its place
		{"LOCALAPPDATA", "github-copilot", ".config/github-copilot"},
	} {
		if dir := e.Vars[login.variable]; dir != "" {
			e.Moved = append(e.Moved, Moved{Dir: filepath.Join(dir, login.name), Usual: login.usual})
		}
	}
}
