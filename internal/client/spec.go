// Package client describes each AI coding client as a value, a Spec, and holds the
// engines that read one: they render a repository's files, translate hook calls,
// inspect settings and plan trust. A client is one folder below this one and one
// line in the registry. Its functions read no clock and write nothing; files reach
// them through their arguments.
package client

import (
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"heeler/internal/action"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/git"
	"heeler/internal/policy"
)

// Spec is one client. The guard starts once per tool call, so a Spec is built by
// the compiler: it holds no map, and nothing that must be parsed first.
type Spec struct {
	Facts Manifest
	// Short is the client's name in a sentence.
	Short string
	// Ratings is the text of ratings.toml.
	Ratings string
	// Own holds patterns for the files by which the client is configured, parted by
	// spaces. Folders names those that are the client's but for their work areas, in
	// a project and at home; with "~/" and in lower case, one that is wholly so at home.
	Own, Folders string

	Hooks    *Hooks
	Envelope Envelope
	Tools    []Tool
	Layout   Layout
	Brings   *Brings
	// Checked lists the settings files in which something may defeat a layer, and
	// Inspects finds what no row can say.
	Checked  []SettingsFile
	Inspects func(p *Project) []finding.Finding
	User     User
	Managed  *Managed

	// RenderSandbox is set where the client has a sandbox. That is rendered last,
	// because it protects the files that all clients generate.
	RenderSandbox func(p *Project, generated []string) Rendering

	// Freezes returns a test for the files, by absolute paths, that git could not replace
	// from within the sandbox of the client that called the hook. It returns nil where
	// no sandbox holds, or where git cannot write at all.
	Freezes func(p *policy.Policy, w *Workstation) func(file string) bool

	// Entry is set where the client's shell calls can be confined.
	Entry *Entry

	// Transcripts is set where the record of past conversations can be read.
	Transcripts *Transcripts

	// Sampler stands in for the client, so that its hook can be tried without it.
	Sampler Sampler
	// Hear returns what the client makes of a hook's reply. It is as strict as the
	// client: a denial in a form that the client ignores is a Pass.
	Hear func(reply Reply) action.Decision
	// Driver is set where the real client can be run against a scripted model.
	Driver *Driver

	rate  sync.Once
	rated Manifest
}

// Pack is a client, as the registry hands it out.
type Pack = *Spec

// Name is the client's name on the command line and in the policy.
func (s *Spec) Name() string { return s.Facts.Name }

// Manifest holds a client's facts.
type Manifest struct {
	Name  string
	Title string
	// Binaries are the names under which the client may be on PATH.
	Binaries []string
	// Detect holds paths whose presence shows that a repository uses the client.
	Detect []string
	// Oldest and Newest bound the versions that were measured; empty if none was.
	Oldest string
	Newest string
	// InstructionFile holds the always-on text, and InstructionLimit is how many
	// bytes of that file the client loads; 0 if it has no known limit.
	InstructionFile  string
	InstructionLimit int
	// RulesDir, SkillsDir and AgentsDir are where Heeler puts such content.
	RulesDir  string
	SkillsDir string
	AgentsDir string

	// Ratings and Promises say what the client enforces, by the promise's id.
	Ratings  Ratings          `toml:"ratings"`
	Promises map[string]Claim `toml:"promise"`
}

// Manifest returns the facts with the ratings, which the guard never asks for. The
// conformance tests do, so its panic never reaches a user.
func (s *Spec) Manifest() *Manifest {
	s.rate.Do(func() {
		s.rated = s.Facts
		if err := toml.NewDecoder(strings.NewReader(s.Ratings)).DisallowUnknownFields().Decode(&s.rated); err != nil {
			panic("embedded ratings: " + err.Error())
		}
	})
	return &s.rated
}

// Project is all that a client's functions may know of a repository.
type Project struct {
	Policy  *policy.Policy
	Content *content.Set
	Files   *git.Repo
	// Peers holds the facts of every client that the policy names, so that one can
	// leave out what it already loads from another's files.
	Peers []*Manifest
	// Bare says that the repository holds nothing that is generated from the policy,
	// so that only the user-level hooks run.
	Bare bool
	// Outside says what those hooks do outside governed projects if the guard fails.
	Outside Outside
}
