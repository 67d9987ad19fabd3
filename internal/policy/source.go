package policy

import (
	"path/filepath"

	"heeler/internal/fsys"
)

// Kind says who wrote a policy.
type Kind string

// The kinds, from the latest source to the earliest.
const (
	Repository Kind = ""
	Personal   Kind = "personal"
	Machine    Kind = "machine"
)

func (k Kind) String() string {
	if k == Repository {
		return "repository"
	}
	return string(k)
}

// Outer reports whether the policy lies outside the repository, so that no file
// there is generated from it.
func (p *Policy) Outer() bool { return p.Kind != Repository }

// LoadOuter reads a personal or machine policy, to hold in the project at root.
func LoadOuter(kind Kind, file, root string) (*Policy, error) {
	text, err := fsys.Read(file, MaxSize)
	if err != nil {
		way := map[Kind]string{Personal: "restore it, or run `heeler init --user` or `heeler uninstall --user`", Machine: "ask whoever manages this machine"}[kind]
		return nil, &Error{File: file, Message: "cannot read the " + kind.String() + " policy: " + fsys.Cause(err) + "; " + way}
	}
	return ParseOuter(kind, file, root, text)
}

// ParseOuter reads text as such a file. What it extends lies in its folder.
func ParseOuter(kind Kind, file, root string, text []byte) (*Policy, error) {
	beside := func(name string) string { return filepath.Join(filepath.Dir(file), filepath.FromSlash(name)) }
	p, err := assemble(root, file, text, func(name string) ([]byte, error) { return fsys.Read(beside(name), MaxSize) })
	if err != nil {
		// The faults are the caller's to read, so this changes them in place.
		for _, fault := range Errors(err) {
			if !filepath.IsAbs(fault.File) {
				fault.File = beside(fault.File)
			}
		}
		return nil, err
	}
	p.Kind, p.Source, p.Extends = kind, file, nil
	return p, nil
}

// Texts returns the files that the policy was read from, by their names in it.
func (p *Policy) Texts() map[string]string {
	texts := make(map[string]string, len(p.docs))
	for _, doc := range p.docs {
		texts[doc.file] = string(doc.text)
	}
	return texts
}
