package fsys

import (
	"path"
	"strings"
)

// Unknown stands in a path for text that is known only once a command runs.
const Unknown = "…"

// Abs returns the clean, absolute form of a name that is used in dir. Links
// stay as written, except where a ".." steps back out of one.
func (v *View) Abs(dir, name string) string { return v.spelt(v.clean(dir, name)) }

func (v *View) clean(dir, name string) string {
	if v.Windows || hasDrive(name) {
		name = windowsForm(dir, name)
	}
	switch {
	case strings.HasPrefix(name, Unknown):
		name = "/" + name
	case !strings.HasPrefix(name, "/") && !hasDrive(name):
		name = Join(dir, name)
	}
	top := ""
	if v.Windows || hasDrive(name) {
		top = volume(name)
	}
	if !strings.Contains(name, "..") || len(name) > maxPath {
		return top + path.Clean("/"+name[len(top):])
	}
	at := top + "/"
	for part := range strings.SplitSeq(name[len(top):], "/") {
		switch part {
		case "", ".":
		case "..":
			if v.IsLink(at) {
				at = v.Resolve(at)
			}
			at = Parent(at)
		default:
			at = Join(at, part)
		}
	}
	return at
}

// maxPath is longer than any path that a system opens.
const maxPath = 4096

// ExpandHome replaces a leading "~" by the home folder.
func (v *View) ExpandHome(name string) string {
	if v.Home != "" && (name == "~" || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, `~\`)) {
		return v.Home + name[1:]
	}
	return name
}

func hasDrive(name string) bool {
	return len(name) >= 3 && isLetter(name[0]) && name[1] == ':' && (name[2] == '/' || name[2] == '\\')
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// volume returns the drive or the share at the start of a Windows path.
func volume(name string) string {
	if hasDrive(name) {
		return name[:2]
	}
	if parts := strings.SplitN(name, "/", 5); len(parts) >= 4 && parts[0] == "" && parts[1] == "" {
		return strings.Join(parts[:4], "/")
	}
	return ""
}

// windowsForm reduces the many spellings that Windows takes for one file to one.
func windowsForm(dir, name string) string {
	// Git Bash, WSL and Cygwin each have a folder for the drives.
	for _, drives := range [...]string{"/", "/mnt/", "/cygdrive/"} {
		if rest, ok := strings.CutPrefix(name, drives); ok && rest != "" && isLetter(rest[0]) && (len(rest) == 1 || rest[1] == '/') {
			name = rest[:1] + ":/" + rest[1:]
		}
	}
	name = strings.ReplaceAll(name, `\`, "/")
	for _, prefix := range [...]string{"//?/", "//./", "/??/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && Within(rest, "unc") {
			name = "/" + rest[len("unc"):]
		} else {
			name = rest
		}
	}
	name = driveForm(dir, name)
	top := volume(name)
	parts := strings.Split(name[len(top):], "/")
	for i, part := range parts {
		if part != "." && part != ".." {
			// A stream (.env::$DATA) and trailing dots and spaces name the same file.
			part, _, _ = strings.Cut(part, ":")
			if part = strings.TrimRight(part, ". "); part == "" && parts[i] != "" {
				part = "."
			}
			parts[i] = part
		}
	}
	if len(top) == 2 {
		top = strings.ToUpper(top)
	}
	return top + strings.Join(parts, "/")
}

// driveForm gives a drive to the paths that imply one.
func driveForm(dir, name string) string {
	lower := strings.ToLower(name)
	for _, share := range [...]string{"//localhost/", "//127.0.0.1/"} {
		if rest, ok := strings.CutPrefix(lower, share); ok && len(rest) > 2 && rest[1:3] == "$/" {
			return rest[:1] + ":" + name[len(share)+2:]
		}
	}
	switch {
	case hasDrive(name), strings.HasPrefix(name, "//"), strings.HasPrefix(name, "/"+Unknown):
		return name
	case len(name) >= 2 && isLetter(name[0]) && name[1] == ':':
		if strings.EqualFold(name[:2], volume(dir)) {
			return "./" + name[2:]
		}
		return name[:2] + "/" + name[2:]
	case strings.HasPrefix(name, "/") && !Within(name, "/tmp") && !Within(name, "/dev"):
		return volume(dir) + name
	}
	return name
}

// maxLinks is where systems give up on a chain of links.
const maxLinks = 40

// Resolve follows every link in an absolute path. The path need not exist: a
// write through a dangling link creates its target.
func (v *View) Resolve(name string) string {
	if len(name) > maxPath {
		return name
	}
	links := 0
	return v.spelt(v.resolve(name, &links))
}

func (v *View) resolve(name string, links *int) string {
	parent := Parent(name)
	if parent == name {
		return name
	}
	parent = v.resolve(parent, links)
	name = Join(parent, path.Base(name))
	target := v.link(name)
	if target == "" || *links >= maxLinks {
		return name
	}
	*links++
	if v.Windows {
		target = windowsForm(parent, target)
	}
	if !strings.HasPrefix(target, "/") && !hasDrive(target) {
		target = Join(parent, target)
	}
	top := volume(target)
	name = top + "/"
	for part := range strings.SplitSeq(target[len(top):], "/") {
		if part == ".." {
			name = Parent(v.resolve(name, links))
		} else if part != "" && part != "." {
			name = Join(name, part)
		}
	}
	return v.resolve(name, links)
}

// Parent returns the folder that holds the path; that of a top folder is itself.
func Parent(name string) string {
	top := volume(name)
	if i := strings.LastIndexByte(name, '/'); i > len(top) {
		return name[:i]
	}
	return top + "/"
}

// Join appends a relative path to a folder.
func Join(dir, rel string) string {
	if rel == "" {
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + rel
}

// Rel returns the path from dir, "." for dir itself, without regard to case.
func Rel(name, dir string) (rel string, within bool) {
	if dir == "" {
		return "", false
	}
	dir = strings.TrimSuffix(dir, "/")
	switch {
	case len(name) < len(dir) || !strings.EqualFold(name[:len(dir)], dir):
		return "", false
	case len(name) == len(dir) || name[len(dir):] == "/":
		return ".", true
	case name[len(dir)] == '/':
		return name[len(dir)+1:], true
	}
	return "", false
}

// Within reports whether the path is dir or lies below it.
func Within(name, dir string) bool {
	_, within := Rel(name, dir)
	return within
}
