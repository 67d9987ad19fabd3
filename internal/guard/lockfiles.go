package guard

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/policy"
)

// writesLockfile reports whether an effect puts content into a lockfile that
// git does not already have for it.
func (j *judge) writesLockfile(rule *policy.Rule, s *subject, p place) bool {
	if s.Kind != action.Write || s.Attributes || s.Restores != "" {
		return false
	}
	// A folder that is copied or moved takes its lockfile along.
	if s.From != "" && !j.disk.Exists(s.Path) {
		return false
	}
	if !covers(rule, s.Kind, p) {
		if p.InRoot == "" || path.Ext(p.InRoot) != ".lock" {
			return false
		}
		if repo := j.checkout(fsys.Parent(p.path)); repo == nil || !j.disk.Exists(p.path) || !repo.Tracks(p.path) && repo.Err == nil {
			return false
		}
	}
	return !j.copiesFromGit(s.Effect)
}

func lockfilePatterns(_ *judge, rule *policy.Rule, kind action.Kind) []string {
	if kind != action.Write {
		return nil
	}
	return append(slices.Clip(rule.Write), "*.lock")
}

// copiesFromGit reports whether a write is that of `git show REVISION:FILE > FILE`.
func (j *judge) copiesFromGit(write action.Effect) bool {
	found := false
	for i, e := range j.effects {
		if e.Kind != action.Write || e.Path != write.Path || e.Source != write.Source {
			continue
		}
		if e.Preserves || i+1 == len(j.effects) || j.effects[i+1].Kind != action.Run {
			return false
		}
		c := j.effects[i+1].Command
		if !commandIs(c, "git show", "git cat-file") {
			return false
		}
		object := c.Operands[len(c.Operands)-1].Text
		colon := strings.LastIndexByte(object, ':')
		if found = colon >= 0 && strings.HasSuffix(write.Path, "/"+path.Clean(object[colon+1:])); !found {
			return false
		}
	}
	return found
}
