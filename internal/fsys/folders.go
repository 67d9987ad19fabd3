package fsys

import (
	"os"
	"path/filepath"
	"runtime"
)

// Home returns the user's home folder.
func Home(getenv func(string) string) string {
	if runtime.GOOS == "windows" {
		return getenv("USERPROFILE")
	}
	return getenv("HOME")
}

// Plain returns a path without what only spells it differently on Windows, such as \\?\ in
// front or Git Bash's /c/. Elsewhere it returns the path as it is.
func Plain(path string) string {
	if runtime.GOOS != "windows" {
		return path
	}
	return filepath.FromSlash(windowsForm("", path))
}

// Resolve returns an absolute path with its links resolved, as far as it exists.
func Resolve(path string) string {
	if path, _ = filepath.Abs(Plain(path)); linkless(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// LookPath returns where a program is in the given folders, or "".
func LookPath(program string, dirs []string) string {
	names := []string{program}
	if runtime.GOOS == "windows" {
		names = []string{program + ".exe", program + ".cmd", program + ".bat"}
	}
	for _, dir := range dirs {
		for _, name := range names {
			path := filepath.Join(dir, name)
			info, err := os.Stat(path)
			if err == nil && filepath.IsAbs(dir) && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
				return path
			}
		}
	}
	return ""
}

// Exists reports whether anything has the name, even a link that leads nowhere.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
