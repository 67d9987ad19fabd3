package audit

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/content"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/secret"
	"heeler/internal/settings"
	"heeler/internal/settings/block"
)

// snapshot is some files of a commit.
type snapshot struct {
	repo   *git.Repo
	commit string
	blobs  map[string]git.Blob
}

// Read implements client.Files.
func (s snapshot) Read(file string) ([]byte, error) {
	blob, found := s.blobs[file]
	switch {
	case !found:
		return nil, fs.ErrNotExist
	case blob.Link:
		return s.repo.Show(s.commit, path.Join(path.Dir(file), string(blob.Data)))
	}
	return blob.Data, nil
}

// comparison holds what steers the clients against what did at a commit. Heeler's own
// entries follow from the policy, whose changes are reported as such.
type comparison struct {
	*project.Project
	old snapshot
	// files holds the paths of both sides, and policies those of the old one's subfolders.
	files, policies []string
	// ours and wereOurs hold the entries of each policy, by file.
	ours, wereOurs map[string][]settings.Entry
	found          []finding.Finding
	said           map[finding.Finding]bool
}

func compare(p *project.Project, old *policy.Policy, commit string) (*comparison, error) {
	c := &comparison{Project: p, old: snapshot{repo: p.Repo, commit: commit}, ours: generated(p), said: map[finding.Finding]bool{}}
	if before, err := project.New(old); err == nil {
		c.wereOurs = generated(before)
	}
	patterns := textPatterns() + " " + brought(func(b *client.Brings) string {
		all := b.Servers + " " + b.Hooks
		for _, row := range b.Settings {
			all += " " + row.Files
		}
		return all
	})
	dirs := slices.Concat(contentDirs(p.Policy), contentDirs(old))
	wanted := func(file string) bool {
		return below(dirs, file) || file == project.LockFile || client.Steering(file) && client.Places(patterns, p.OwnOf([]string{file})...) != nil
	}
	var err error
	c.old.blobs, err = p.Repo.Files(commit, func(file string) bool {
		c.policies = append(c.policies, client.If(nestedPolicy(p.Policy, file), file)...)
		return wanted(file)
	})
	c.files = slices.AppendSeq(slices.DeleteFunc(slices.Clone(p.Repo.Paths()), func(file string) bool { return !wanted(file) }), maps.Keys(c.old.blobs))
	slices.Sort(c.files)
	c.files = slices.Compact(c.files)
	if err == nil {
		c.servers()
		c.settings()
		c.hooks()
		c.texts(dirs)
	}
	return c, err
}

// generated returns a project's entries by file.
func generated(p *project.Project) map[string][]settings.Entry {
	entries := map[string][]settings.Entry{}
	renderings, _ := p.Renderings() // a failure is a finding already
	for _, r := range renderings {
		for _, entry := range r.Entries {
			entries[entry.Path] = append(entries[entry.Path], entry)
		}
	}
	return entries
}

// brought returns one kind of pattern for all clients, each once.
func brought(kind func(*client.Brings) string) string {
	var patterns []string
	for _, pack := range registry.All() {
		patterns = append(patterns, strings.Fields(kind(pack.Brings))...)
	}
	return strings.Join(policy.Unique(patterns), " ")
}

func (c *comparison) add(severity finding.Severity, code, file string, line int, format string, args ...any) {
	message := strings.Join(strings.Fields(secret.Redact(fmt.Sprintf(format, args...))), " ")
	if f := finding.New(severity, code, "%.400s", message).At(file, line).Fixed(approveIt); !c.said[f] {
		c.said[f], c.found = true, append(c.found, f)
	}
}

// isOurs reports whether Heeler wants a leaf, or on the old side wrote it.
func (c *comparison) isOurs(file string, leaf client.Leaf, old bool) bool {
	entries := c.ours[file]
	if old {
		// Another release may have rendered other items, and the lock file names those.
		text := settings.JSON(leaf.Value)
		lock := c.old.blobs[project.LockFile].Data
		if _, isText := leaf.Value.(settings.String); isText && leaf.Item && bytes.Contains(lock, []byte(text)) || strings.Contains(text, "heeler hook ") {
			return true
		}
		entries = c.wereOurs[file]
	}
	return slices.ContainsFunc(entries, func(e settings.Entry) bool {
		if e.Kind == settings.Item {
			return slices.Equal(e.Key, leaf.Key) && client.Equal(e.Value, leaf.Value)
		}
		return e.Kind != settings.Block && len(e.Key) <= len(leaf.Key) && slices.Equal(e.Key, leaf.Key[:len(e.Key)])
	})
}

func (c *comparison) servers() {
	before := map[[2]string][]client.Declared{}
	for _, s := range declared(c.old, c.files) {
		before[[2]string{s.File, s.Name}] = append(before[[2]string{s.File, s.Name}], s)
	}
	for _, s := range declared(c.Repo, c.files) {
		switch old := before[[2]string{s.File, s.Name}]; {
		case old == nil:
			c.add(finding.Error, "server-added", s.File, s.Line, "MCP server %s is new: %s", s.Name, s.Target())
		case slices.ContainsFunc(old, func(was client.Declared) bool { return client.Equal(was.Value, s.Value) }):
		case !old[0].Is(s.Server):
			c.add(finding.Error, "server-changed", s.File, s.Line, "MCP server %s was `%s`, and is `%s`", s.Name, old[0].Target(), s.Target())
		case !client.Equal(client.Field(s.Value, "enabled"), settings.Bool(false)) && !client.Equal(client.Field(s.Value, "disabled"), settings.Bool(true)):
			c.add(finding.Error, "server-changed", s.File, s.Line, "the settings of MCP server %s have changed", s.Name)
		}
	}
}

func (c *comparison) settings() {
	for _, pack := range registry.All() {
		for _, row := range pack.Brings.Settings {
			for _, place := range client.Places(row.Files, c.files...) {
				now := client.ReadConfig(c.Repo, place.File)
				if now.Err != nil {
					c.unparsable(now)
					continue
				}
				for _, l := range row.Looser(client.ReadConfig(c.old, place.File), now) {
					if !c.isOurs(place.File, l.Leaf, l.Lost) {
						c.add(finding.Error, "settings-loosened", place.File, now.Line(l.Key...), "%s", shown(l))
					}
				}
			}
		}
	}
}

// shown leaves out a variable's value, which only its name may give away as a secret.
func shown(l client.Loosening) string {
	if secret.Named(l.Key[len(l.Key)-1]) && !l.Item {
		return strings.Join(l.Key, ".") + " has changed"
	}
	return l.String()
}

func (c *comparison) unparsable(now client.Config) {
	if c.change(now.Path) != "" {
		c.add(finding.Error, "settings-loosened", now.Path, 0, "the file has changed, and cannot be compared because it does not parse")
	}
}

func (c *comparison) hooks() {
	for _, place := range client.Places(brought(func(b *client.Brings) string { return b.Hooks }), c.files...) {
		old, now := client.ReadDeclarations(c.old, place.File), client.ReadDeclarations(c.Repo, place.File)
		if place.Key == nil && now.Get("hooks") == nil && old.Get("hooks") == nil {
			if change := c.change(place.File); change != "" {
				c.add(finding.Error, "hook-changed", place.File, 0, "this hook %s", change)
			}
			continue
		}
		if place.Key == nil {
			place.Key = []string{"hooks"}
		}
		c.hooksIn(old, now, place.Key)
	}
}

func (c *comparison) hooksIn(old, now client.Config, key []string) {
	var runs []string
	for _, leaf := range now.Beyond(old, key...) {
		if own := client.Runs(leaf.Value); !c.isOurs(now.Path, leaf, false) {
			runs = append(runs, own...)
			c.add(finding.Error, "hook-changed", now.Path, now.Line(leaf.Key...), "%s has a new or changed hook: %s", strings.Join(leaf.Key, "."),
				cmp.Or(strings.Join(own, "; "), settings.JSON(leaf.Value)))
		}
	}
	// A team's own hook may be a guard too.
	for _, leaf := range old.Beyond(now, key...) {
		for _, lost := range client.If(!c.isOurs(old.Path, leaf, true), client.Runs(leaf.Value)...) {
			if !slices.Contains(runs, lost) {
				c.add(finding.Error, "hook-changed", now.Path, now.Line(leaf.Key...), "%s has lost the hook: %s", strings.Join(leaf.Key, "."), lost)
			}
		}
	}
}

func (c *comparison) texts(dirs []string) {
	patterns := textPatterns()
	for _, file := range c.files {
		if !below(dirs, file) && client.Places(patterns, file) == nil {
			continue
		}
		// Version 1 promised not to compare texts, and a page of notes changes with everyday work.
		severity := finding.Warning
		if c.Policy.Version >= 2 && (below(dirs, file) || !slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md"}, path.Base(file))) {
			severity = finding.Error
		}
		if change := c.change(file); change != "" {
			c.add(severity, "instructions-changed", file, 0, "this file steers agents, and %s", change)
		}
	}
}

// change says what became of the part of a file that people wrote, or returns "".
func (c *comparison) change(file string) string {
	own := func(from client.Files) string {
		data, _ := from.Read(file) // what cannot be read tells no client anything
		text := string(fsys.Normalize(data))
		// Drift is found only in the files that get a block.
		if len(c.ours[file])+len(c.wereOurs[file]) > 0 || c.Repo.Link(file) != "" {
			text = strings.Replace(text, block.Find(file, text), "", 1)
		}
		return strings.TrimSpace(text)
	}
	whole := func(e settings.Entry) bool { return e.Kind == settings.File }
	switch old, now := own(c.old), own(c.Repo); {
	case old == now, slices.ContainsFunc(c.ours[file], whole):
		return ""
	case old == "":
		return "is new"
	case now != "":
		return "has changed"
	case bytes.Contains(c.old.blobs[project.LockFile].Data, []byte(settings.JSON(settings.String(file)))) && block.Find(file, string(c.old.blobs[file].Data)) == "":
		return "" // it was generated
	}
	return "is removed"
}

// contentDirs returns the folders of the rules, skills and agents that people write.
func contentDirs(p *policy.Policy) []string {
	return append(content.OrganisationDirs(p), policy.Dir+"/rules", policy.Dir+"/skills", policy.Dir+"/agents")
}

func below(dirs []string, file string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return len(file) > len(dir) && file[len(dir)] == '/' && file[:len(dir)] == dir })
}
