package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// Join makes one policy of several that hold at one root, for the layers that deal
// in files: confinement, redaction and restoring. It covers a file if any of them
// does. Calls are judged under each by itself, with its own lists and version.
func Join(policies ...*Policy) *Policy {
	if len(policies) == 1 {
		return policies[0]
	}
	j := *policies[0]
	j.Rules, j.Exceptions, j.Undo = nil, nil, JoinUndo(policies...)
	sum := sha256.New()
	for part, p := range policies {
		sum.Write([]byte(p.Hash))
		for _, rule := range p.Rules {
			rule.Part = part
			j.Rules = append(j.Rules, rule)
		}
		for _, e := range p.Exceptions {
			e.Part = part
			j.Exceptions = append(j.Exceptions, e)
		}
		if j.Sandbox.Level.Below(p.Sandbox.Level) {
			j.Sandbox.Level = p.Sandbox.Level
		}
		j.Sandbox.Reveal = slices.DeleteFunc(slices.Clone(j.Sandbox.Reveal), func(pattern string) bool { return !slices.Contains(p.Sandbox.Reveal, pattern) })
		j.Sandbox.SandboxExec = j.Sandbox.SandboxExec || p.Sandbox.SandboxExec
		j.Privacy.Terms, j.Lock = union(j.Privacy.Terms, p.Privacy.Terms), union(j.Lock, p.Lock)
		j.Version, j.Observe = max(j.Version, p.Version), j.Observe && p.Observe
	}
	j.Hash = fmt.Sprintf("%x", sum.Sum(nil))
	return &j
}

// JoinUndo returns the widest bounds among the policies that take checkpoints, so
// that none has another's pruned.
func JoinUndo(policies ...*Policy) (u Undo) {
	for _, p := range policies {
		switch other := p.Undo; {
		case other.Enabled && u.Enabled:
			u = Undo{true, max(u.KeepDays, other.KeepDays), max(u.MaxTotalMB, other.MaxTotalMB), max(u.MaxFileMB, other.MaxFileMB)}
		case other.Enabled || u == Undo{}:
			u = other
		}
	}
	return u
}
