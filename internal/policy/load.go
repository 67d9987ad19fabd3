package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"heeler/internal/fsys"
)

// Roots returns every folder at or above dir that has a policy, the nearest
// first. It looks past git roots, so that a nested repository cannot shed the
// policy around it. A policy that cannot be examined counts as present.
func Roots(dir string) []string {
	var roots []string
	for {
		_, err := os.Lstat(filepath.Join(dir, File))
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			roots = append(roots, dir)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return roots
		}
		dir = parent
	}
}

// Load reads the policy of the project at root.
func Load(root string) (*Policy, error) {
	text, err := fsys.Read(filepath.Join(root, File), MaxSize)
	if err != nil {
		return nil, &Error{File: File, Message: "cannot read the policy: " + fsys.Cause(err) + "; restore it from git"}
	}
	return Parse(root, text)
}

// Parse reads text as the policy of the project at root.
func Parse(root string, text []byte) (*Policy, error) { return ParseWith(root, text, within(root)) }

// within returns a reader of the files below root.
func within(root string) func(file string) ([]byte, error) {
	return func(file string) ([]byte, error) {
		name := filepath.Join(root, filepath.FromSlash(file))
		if leaves(root, name) {
			return nil, errors.New("a link leads out of the project")
		}
		return fsys.Read(name, MaxSize)
	}
}

func leaves(root, name string) bool {
	root, rootErr := filepath.EvalSymlinks(root)
	name, nameErr := filepath.EvalSymlinks(name)
	rel, err := filepath.Rel(root, name)
	return rootErr == nil && nameErr == nil && (err != nil || !filepath.IsLocal(rel))
}

// ParseWith is Parse with another source for the files that the policy
// extends, such as an earlier commit.
func ParseWith(root string, text []byte, read func(file string) ([]byte, error)) (*Policy, error) {
	return assemble(root, File, text, read)
}

func assemble(root, file string, text []byte, read func(file string) ([]byte, error)) (*Policy, error) {
	l := loader{read: read}
	return l.policy(root, file, text)
}

func (l *loader) policy(root, file string, text []byte) (*Policy, error) {
	if err := l.add(file, text, nil); err != nil {
		return nil, err
	}
	p, err := fold(l.docs)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	for _, doc := range l.docs {
		sum.Write(doc.text)
	}
	p.Root, p.Hash = root, hex.EncodeToString(sum.Sum(nil))
	return p, nil
}

// loader gathers a policy and what it extends, the lowest layer first.
type loader struct {
	read func(file string) ([]byte, error)
	docs []*document
	// fetch, if set, stands in for the copies of remote files. origins holds the
	// repository of each, by the path of its copy.
	fetch   func(r Remote, file string) ([]byte, error)
	origins map[string]Remote
}

func (l *loader) add(file string, text []byte, chain []string) error {
	doc, err := decode(file, text)
	if err != nil {
		return err
	}
	chain = append(chain, file)
	at := Spot{Key: "extends"}
	for _, written := range doc.Extends {
		base, read, err := l.locate(doc, written, chain[0])
		switch {
		case err != nil:
			return doc.errorf(at, "%v", err)
		case slices.Contains(chain, base):
			return doc.errorf(at, "%q ends up extending itself; remove it here", written)
		case slices.ContainsFunc(l.docs, func(d *document) bool { return d.file == base }):
			continue
		}
		text, err := read()
		if err != nil {
			return doc.errorf(at, "%v", err)
		}
		if err := l.add(base, text, chain); err != nil {
			return err
		}
	}
	l.docs = append(l.docs, doc)
	return nil
}

// locate returns the file that an entry of extends names, and how to read it.
func (l *loader) locate(doc *document, written, top string) (base string, read func() ([]byte, error), err error) {
	base = path.Clean(written)
	_, borrowed := l.origins[doc.file]
	// A file of the project's may have such a name too.
	remote := strings.HasPrefix(written, remotePrefix) && strings.Contains(written, ":")
	switch {
	case !remote && (!filepath.IsLocal(base) || strings.ContainsAny(base, `\:`) || base[0] == '~'):
		return "", nil, fmt.Errorf(`%q is not a path inside the project; commit a copy, and name it from the project root with "/"`, written)
	case remote || borrowed:
		return l.remote(doc, written, top)
	}
	return base, func() ([]byte, error) {
		text, err := l.read(base)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %s; commit the file, and name it from the project root", written, fsys.Cause(err))
		}
		return text, nil
	}, nil
}

// Errors returns the faults in an error from loading, one by one.
func Errors(err error) []*Error {
	var joined interface{ Unwrap() []error }
	var one *Error
	switch {
	case errors.As(err, &joined):
		var all []*Error
		for _, e := range joined.Unwrap() {
			all = append(all, Errors(e)...)
		}
		return all
	case errors.As(err, &one):
		return []*Error{one}
	}
	return []*Error{{File: File, Message: err.Error()}}
}
