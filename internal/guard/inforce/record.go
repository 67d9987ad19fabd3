package inforce

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

const (
	recordFormat = 1
	maxRecord    = 64 << 20
)

// Record is what the user has trusted of one source. It lies in their state, where
// no commit reaches it. A damaged one trusts nothing.
type Record struct {
	Version int `json:"version"`
	// File is the policy's place.
	File string `json:"file"`
	// Loosens holds what trust last showed.
	Loosens []string `json:"loosens,omitempty"`

	// Hash and Texts are those of a checkout's last good policy.
	Hash  string            `json:"hash,omitempty"`
	Texts map[string]string `json:"texts,omitempty"`

	// Clients are those that init --user has set up. Off says that uninstall --user
	// has ended the personal policy, and left its file, or that uninstall has ended a worktree's trust.
	Clients []string `json:"clients,omitempty"`
	Off     bool     `json:"off,omitempty"`

	// inherited holds the Loosens of a linked worktree's repository.
	inherited []string
}

func (p Places) recordFile(root string) string {
	return filepath.Join(p.State, "policies", state.Key(root)+".json")
}

func (p Places) personalRecord() string { return filepath.Join(p.State, "policies", "personal.json") }

func (p Places) readRecord(file string) *Record {
	if p.State == "" || !exists(file) {
		return nil
	}
	var r Record
	text, err := fsys.Read(file, maxRecord)
	if err != nil || json.Unmarshal(fsys.Normalize(text), &r) != nil || r.Version != recordFormat {
		return &Record{}
	}
	return &r
}

func (p Places) writeRecord(file string, r Record) error {
	if p.State == "" {
		return p.Lost
	}
	r.Version = recordFormat
	text, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = fsys.WriteFile(file, append(text, '\n'), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot record the trust in %s: %s; make that folder writable", filepath.Dir(file), fsys.Cause(err))
	}
	return nil
}

func removeRecord(file string) error {
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Trusted reports whether the source has a record.
func (source Source) Trusted() bool { return source.record != nil && source.record() != nil }

func known(r *Record) func() *Record { return func() *Record { return r } }

// Trust records a source's loosenings, which the user must have been shown, and
// keeps a repository's policy.
func (s *Set) Trust(source Source) error {
	if source.Kind == policy.Personal {
		return s.TrustPersonal(source.File, source.Loosens, s.Clients())
	}
	r := Record{File: source.File, Loosens: source.Loosens, Hash: source.Policy.Hash, Texts: source.Policy.Texts()}
	err := s.writeRecord(s.recordFile(source.Root), r)
	if repository := s.recordFile(git.Shared(source.Root)); err == nil && !exists(repository) {
		err = s.writeRecord(repository, r)
	}
	return err
}

// Clients returns those that init --user has set up.
func (p Places) Clients() []string {
	if p.personal == nil {
		return nil
	}
	return slices.Clone(p.personal.Clients)
}

// TrustPersonal records the personal policy's place, what it loosens, and its clients.
func (p Places) TrustPersonal(file string, loosens, clients []string) error {
	return p.writeRecord(p.personalRecord(), Record{File: file, Loosens: loosens, Clients: clients})
}

// EndPersonal takes the personal policy out of force, whether or not its file stays.
func (p Places) EndPersonal() error {
	if file := p.PersonalFile(); exists(file) {
		return p.writeRecord(p.personalRecord(), Record{File: file, Off: true})
	}
	return removeRecord(p.personalRecord())
}
