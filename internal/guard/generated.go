package guard

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/patch"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/settings/block"
)

// maxGenerated bounds the lock file, and an instruction file, that the guard reads.
const maxGenerated = 16 << 20

// lockEntry is as much of a line of the lock file as the guard needs.
type lockEntry struct {
	Path string `json:"path"`
	Kind string `json:"kind"`
}

// changesGenerated reports whether a change to an instruction file is known to
// reach what Heeler wrote there. Where that cannot be told, project-rules asks.
func (j *judge) changesGenerated(s *subject, p place) bool {
	if j.lock == nil {
		var lock struct {
			Entries []lockEntry `json:"entries"`
		}
		text, _ := fsys.Read(filepath.Join(j.Policy.Root, policy.Dir, "lock.json"), maxGenerated)
		_ = json.Unmarshal(fsys.Normalize(text), &lock) // `heeler check` reports a damaged one
		j.lock = append([]lockEntry{}, lock.Entries...)
	}
	i := slices.IndexFunc(j.lock, func(e lockEntry) bool { return match.Fold(e.Path) == p.InRoot })
	switch {
	case i < 0:
		return false
	case j.lock[i].Kind != "block" || s.Kind == action.Delete:
		return true
	case s.Preserves:
		return false
	}
	data, _ := fsys.Read(filepath.FromSlash(s.real), maxGenerated)
	text := string(fsys.Normalize(data))
	ours := block.Find(j.lock[i].Path, text)
	return ours != "" && j.dropsText(s, text, strings.TrimSpace(ours))
}

// dropsText reports whether a write would alter ours, a part of the file's text.
func (j *judge) dropsText(s *subject, text, ours string) bool {
	call := j.call
	written := string(fsys.Normalize([]byte(strings.Join(append(slices.Clip(call.Content), call.Script, patch.Added(call.Patch)), "\n"))))
	theirs := strings.Replace(text, ours, "", 1)
	gone := func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.Contains(ours, line) && !strings.Contains(theirs, line) && !strings.Contains(written, line)
	}
	patchText := call.Patch
	if strings.Contains(call.Script, "*** Begin Patch") {
		patchText = call.Script
	}
	switch {
	case len(call.Replaced) > 0:
		return slices.ContainsFunc(strings.Split(strings.Join(call.Replaced, "\n"), "\n"), gone)
	case patchText != "":
		return slices.ContainsFunc(strings.Split(patchText, "\n"), func(line string) bool { return strings.HasPrefix(line, "-") && gone(line[1:]) })
	case call.Script == "":
		return len(call.Content) > 0 && words(match.NameWords(call.Tool)).has("write", "create") && !strings.Contains(written, ours)
	}
	// A command that never looks at the file cannot keep what is in it.
	reads := slices.ContainsFunc(j.effects, func(e action.Effect) bool { return e.Kind == action.Read && j.disk.Resolve(e.Path) == s.real })
	replaces := strings.Contains(s.Source, ">") && !reads
	return replaces && !strings.Contains(written, ours)
}

// restoresCommitted reports whether a write only puts a file back as git has it
// on this branch.
func restoresCommitted(s *subject) bool {
	return s.Restores == "index" || s.Restores == "HEAD" || s.Restores == "@"
}
