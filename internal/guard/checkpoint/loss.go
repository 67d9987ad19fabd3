package checkpoint

import (
	"bytes"
	"context"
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

// Gap is something that a checkpoint does not hold.
type Gap struct {
	// Path is absolute, and lies at or below Of, which was asked about.
	Path, Of string
	Cause    string
}

// Gaps returns what a checkpoint would lack of some files and folders.
func (s *Store) Gaps(ctx context.Context, paths []string) (gaps []Gap, err error) {
	if !slices.ContainsFunc(paths, func(name string) bool { _, inside := s.Rel(name); return inside }) {
		return s.gaps(&node{}, paths), nil
	}
	err = s.locked(ctx, func() error {
		root, err := s.snapshot(ctx)
		if err == nil {
			gaps = s.gaps(root, paths)
		}
		return err
	})
	return gaps, err
}

func (s *Store) gaps(root *node, paths []string) (gaps []Gap) {
	for _, name := range paths {
		rel, inside := s.Rel(name)
		if !inside {
			gaps = append(gaps, Gap{name, name, name + " is not inside the project"})
			continue
		}
		n, at := root, "."
		for part := range strings.SplitSeq(rel, "/") {
			if part != "." && n.Held() {
				n, at = n.child(part), path.Join(at, part)
			}
		}
		if within(rel, []string{".git"}) {
			n, at = &node{Entry: Entry{Kind: LeftOut}}, ".git"
		}
		if !n.Held() {
			gaps = append(gaps, Gap{name, name, at + " " + n.Kind.why()})
		}
		n.eachUnheld(at, func(at string, k Kind) { gaps = append(gaps, Gap{filepath.Join(s.Root, at), name, at + " " + k.why()}) })
	}
	return gaps
}

// eachUnheld passes over what can be made again.
func (n *node) eachUnheld(at string, visit func(string, Kind)) {
	for i := range n.children {
		switch child := &n.children[i]; {
		case child.Kind == Folder:
			child.eachUnheld(path.Join(at, child.name), visit)
		case !child.Held() && (child.Kind != LeftOut || child.name == ".git"):
			visit(path.Join(at, child.name), child.Kind)
		}
	}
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
	checkouts := s.byCheckout(changes)
	was := s.committed(start.Git.Head, checkouts)
	is := was
	if end.Git.Head != start.Git.Head {
		is = s.committed(end.Git.Head, checkouts)
	}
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

// byCheckout sorts paths by the innermost checkout that holds each, which is
// named as a prefix of them: "" for the project's own.
func (s *Store) byCheckout(changes []Change) map[string][]string {
	paths, prefixes := map[string][]string{}, map[string]string{}
	for _, c := range changes {
		dir := path.Dir(c.Path)
		prefix, known := prefixes[dir]
		if !known {
			if top := git.Top(filepath.Join(s.Root, dir)); len(top) > len(s.Root) {
				prefix = filepath.ToSlash(top[len(s.Root)+1:]) + "/"
			}
			prefixes[dir] = prefix
		}
		paths[prefix] = append(paths[prefix], c.Path)
	}
	return paths
}

// committed returns the content that a commit of the project has for each path.
// Of a submodule or a nested repository, only the present HEAD is known.
func (s *Store) committed(commit string, checkouts map[string][]string) map[string]Object {
	objects := map[string]Object{}
	for prefix, paths := range checkouts {
		revision := "HEAD"
		if prefix == "" {
			revision = commit
		}
		if revision == "" {
			continue
		}
		var questions strings.Builder
		for _, name := range paths {
			questions.WriteString(revision + ":" + strings.ReplaceAll(name[len(prefix):], "\n", "/") + "\n")
		}
		cmd := git.Command(filepath.Join(s.Root, prefix), "cat-file", "--batch-check=%(objectname)")
		cmd.Stdin = strings.NewReader(questions.String())
		out, _ := cmd.Output() // what git does not know counts as uncommitted
		for i, line := range bytes.Split(out, []byte("\n")) {
			var object Object
			if i < len(paths) && object.UnmarshalText(line) == nil {
				objects[paths[i]] = object
			}
		}
	}
	return objects
}
