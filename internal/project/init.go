package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/fsys"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// Starter is what goes into a new policy.
type Starter struct {
	// Version is 0 for the newest.
	Version          int
	Clients, Presets []string
	// Fixtures are tracked files that look like secrets and are not.
	Fixtures []string
	// Reveal holds the commands that see the real secret files.
	Reveal []string
	// Minimal leaves out the built-in content.
	Minimal bool
	// Approve, if set, sees the plan before Init writes anything.
	Approve func(*Project, *Sync) error
}

// Text returns the policy for a project at root.
func (s Starter) Text(root string) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, starterHead, cmp.Or(s.Version, policy.Format), tomlList(s.Clients), tomlList(s.Presets))
	if s.Minimal {
		text.WriteString(minimalLine)
	}
	text.WriteString("\n")
	if len(s.Reveal) > 0 {
		fmt.Fprintf(&text, "[sandbox]\nreveal = %s  # these see the real secret files\n", tomlList(s.Reveal))
	} else {
		text.WriteString("# [sandbox]\n# reveal = [\"npm run dev\"]    # commands that see the real secret files, not decoys\n")
	}
	text.WriteString(starterSandbox)
	commands := suggestedCommands(root, s.Presets)
	for _, c := range [][2]string{{"test", commands.Test}, {"build", commands.Build}, {"lint", commands.Lint}} {
		if c[1] != "" {
			fmt.Fprintf(&text, "%s = %s\n", c[0], settings.JSON(settings.String(c[1])))
		} else if c[0] == "test" {
			text.WriteString("# test = \"make test\"          # also build and lint: told to the agent\n")
		}
	}
	text.WriteString(starterTail)
	if len(s.Fixtures) > 0 {
		text.WriteString("\n" + fixtureException(s.Fixtures))
	}
	return []byte(text.String())
}

const starterHead = `# What AI coding agents may do in this repository. After a change, run "heeler sync".
# Built-in rules already cover secrets, lockfiles, CI, pushing and publishing: see "heeler matrix".
version = %d
clients = %s
presets = %s
`

const starterSandbox = `# level = "standard"          # off | standard | strict, which refuses a call that nothing confines
# network = true              # these two open the client's sandbox
# writable = [".git"]

[project]
`

const starterTail = `# security_contact = "Security lead"

# [[rule]]
# id = "no-deploy"
# effect = "deny"             # deny | ask
# run = ["make deploy"]       # or read, write, fetch, mcp
# reason = "Releases go through CI."
`

// Pattern returns the path pattern that matches just this file.
func Pattern(file string) string {
	return "/" + strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "?", `\?`, "*", "[*]").Replace(file)
}

// fixtureException returns the exception that declares tracked files not secret.
func fixtureException(files []string) string {
	patterns := make([]string, len(files))
	for i, file := range files {
		patterns[i] = Pattern(file)
	}
	return fmt.Sprintf("[[exception]]\nid = \"fixtures\"\nrule = %q\neffect = \"allow\"\nread = %s\nreason = \"Tracked fixtures, not secrets.\"\n",
		policy.SecretFiles, tomlList(patterns))
}

func tomlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = settings.JSON(settings.String(item))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Init writes the policy at root and returns the plan of the sync that follows.
// A policy that is there already only gains the starter's clients and presets.
// If the sync cannot be planned, or must be refused, or is not approved, nothing is written.
func Init(root string, s Starter) (*Project, *Sync, error) {
	old, err := fsys.Read(filepath.Join(root, policy.File), policy.MaxSize)
	fresh := errors.Is(err, fs.ErrNotExist)
	var text []byte
	if fresh {
		text = s.Text(root)
	} else if text, err = s.addTo(root, old); err != nil {
		return nil, nil, err
	}
	pol, err := policy.Parse(root, text)
	if err != nil {
		return nil, nil, err
	}
	p, err := New(pol)
	if err != nil {
		return nil, nil, err
	}
	sync, err := p.plan(false, fresh)
	if err == nil {
		err = sync.Refusal()
	}
	if err == nil && s.Approve != nil {
		err = s.Approve(p, sync)
	}
	if err == nil && !bytes.Equal(old, text) {
		err = writePolicy(root, text)
	}
	return p, sync, err
}

func (s Starter) addTo(root string, text []byte) ([]byte, error) {
	pol, err := policy.Load(root)
	if err != nil {
		return nil, err
	}
	without := func(names, have []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(have, name) })
	}
	if s.Minimal && !pol.Minimal {
		if text, err = madeMinimal(text); err != nil {
			return nil, err
		}
	}
	text = policy.AddNames(text, "presets", without(s.Presets, pol.Presets))
	return policy.AddNames(text, "clients", without(s.Clients, pol.Clients)), nil
}

func writePolicy(root string, text []byte) error {
	file, mode := fsys.Resolve(filepath.Join(root, policy.File)), fs.FileMode(0o644)
	if !strings.HasPrefix(file, fsys.Resolve(root)+string(filepath.Separator)) {
		return fmt.Errorf("%s leads out of the repository by a link; replace the link with a copy", policy.File)
	}
	if info, err := os.Stat(file); err == nil {
		mode = info.Mode().Perm()
	}
	if err := fsys.WriteFile(file, text, mode); err != nil {
		return fmt.Errorf("cannot write %s: %s; make the folder writable, or free some space", policy.File, fsys.Cause(err))
	}
	return nil
}
