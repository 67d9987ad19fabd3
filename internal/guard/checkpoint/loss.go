package checkpoint

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/git"
)

// Rel returns an absolute path as one from the root, if it lies there. A link at
// its end is not followed.
func (s *Store) Rel(name string) (string, bool) {
	name = filepath.Clean(name)
	rel, err := filepath.Rel(s.Root, filepath.Join(fsys.Resolve(filepath.Dir(name)), filepath.Base(name)))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func (k Kind) why() string {
	switch k {
	case TooLarge:
		return "is over the size limit"
	case Unreadable:
		return "cannot be read"
	}
	return "is left out of checkpoints"
}

// lacking names, for each path, something at or below it that a walk did not hold.
func (s *Store) lacking(root *node, paths []string) map[string]string {
	lacking := map[string]string{}
	for _, name := range paths {
		rel, inside := s.Rel(name)
		switch {
		case !inside:
			lacking[name] = name + " is not inside the project"
		case within(rel, []string{".git"}):
			lacking[name] = ".git " + LeftOut.why()
		default:
			n, at := root, "."
			for part := range strings.SplitSeq(rel, "/") {
				if part != "." && n.Held() {
					n, at = n.child(part), path.Join(at, part)
				}
			}
			if !n.Held() {
				lacking[name] = at + " " + n.Kind.why()
			} else if why := n.lacking(at); why != "" {
				lacking[name] = why
			}
		}
	}
	return lacking
}

// lacking passes over what can be made again.
func (n *node) lacking(at string) string {
	if !n.Held() && (n.Kind != LeftOut || n.name == ".git") {
		return at + " " + n.Kind.why()
	}
	for i := range n.children {
		if child := &n.children[i]; !child.hasContent() {
			if why := child.lacking(path.Join(at, child.name)); why != "" {
				return why
			}
		}
	}
	return ""
}

// destroyed returns the files whose uncommitted content a turn deleted, or reset
// to what is committed. Content that only moved does not count.
func (s *Store) destroyed(start, end Record) ([]string, error) {
	changes, err := s.Changes(start, end)
	moved := map[Object]bool{}
	for _, c := range changes {
		moved[c.After.Object] = true
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		return c.Before.Kind != File || moved[c.Before.Object] || !c.After.Held() || start.Git.Head == "" && c.After.Kind == File
	})
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	was, is := s.committed(start.Git.Head, changes), s.committed(end.Git.Head, changes)
	var suspects []Change
	for _, c := range changes {
		reset := c.After.Object == was[c.Path] && is[c.Path] != c.Before.Object
		if c.Before.Object != was[c.Path] && (c.After.Kind != File || reset) {
			suspects = append(suspects, Change{Path: c.Path, Before: c.Before})
		}
	}
	var files []string
	err = s.Contents(suspects, func(c Change, content, _ []byte) {
		// Git may hold the file with other line endings.
		if hashObject(blobType, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) != was[c.Path] {
			files = append(files, c.Path)
		}
	})
	return files, err
}

// committed returns the content that a commit of the project has for each path.
func (s *Store) committed(commit string, changes []Change) map[string]Object {
	objects := map[string]Object{}
	if commit == "" {
		return objects
	}
	var questions strings.Builder
	for _, c := range changes {
		questions.WriteString(commit + ":" + strings.ReplaceAll(c.Path, "\n", "/") + "\n")
	}
	cmd := git.Command(s.Root, "cat-file", "--batch-check=%(objectname)")
	cmd.Stdin = strings.NewReader(questions.String())
	out, _ := cmd.Output() // what git does not know counts as uncommitted
	for i, line := range bytes.Split(out, []byte("\n")) {
		var object Object
		if i < len(changes) && object.UnmarshalText(line) == nil {
			objects[changes[i].Path] = object
		}
	}
	return objects
}
