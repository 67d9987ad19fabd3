package install

import (
	"bytes"
	"encoding/json"
	"slices"

	"heeler/internal/settings"
)

// reaches reports whether the plan speaks for an owner.
func (p *planner) reaches(owner string) bool {
	return owner == p.want.Owner || p.want.Gone != nil && p.want.Gone(owner)
}

func (p *planner) leaves(r record) bool {
	return slices.ContainsFunc(p.want.Leave, func(e settings.Entry) bool { return e.Path == r.Path && idOf(e) == idOf(r.entry()) })
}

// decodeInReach is decodeLock, but for the keys that are only other owners' and
// that the want does not name. Their lines are kept as they are, so that a plan
// costs little more in a site with hundreds of owners.
func (p *planner) decodeInReach() (lock, health, error) {
	if p.want.Owner != "" && p.lockData != nil {
		rest, others := p.setAside()
		if l, state, err := decodeLock(p.lockFile.name, rest); state == sound {
			l.others = others
			return l, state, err
		}
	}
	return decodeLock(p.lockFile.name, p.lockData)
}

func (p *planner) setAside() (rest []byte, others [][]byte) {
	wanted := map[string]bool{}
	for _, e := range p.want.Entries {
		wanted[settings.JSON(settings.Strings(e.Key...))] = true
	}
	foreign, seen := map[string]bool{}, map[string]bool{}
	for line := range bytes.Lines(p.lockData) {
		path, key, owners, plain := keyLine(line)
		isForeign, known := foreign[string(owners)]
		if plain && !known {
			var names []string
			isForeign = json.Unmarshal(owners, &names) == nil && len(names) > 0 && !slices.ContainsFunc(names, p.reaches)
			foreign[string(owners)] = isForeign
		}
		switch {
		case !plain || !isForeign || wanted[string(key)]:
		case seen[string(path)]:
			others = append(others, line[:len(line)-1])
			continue
		default:
			seen[string(path)] = true // one is read, so that the file counts as in use
		}
		rest = append(rest, line...)
	}
	return rest, others
}

// keyLine takes apart the line that encode writes for a key which displaced nothing
// and is not the last. A key with an escape could be spelt in two ways.
func keyLine(line []byte) (path, key, owners []byte, plain bool) {
	path, rest, isKey := bytes.Cut(line, []byte(`,"kind":"key","key":`))
	key, rest, _ = bytes.Cut(rest, []byte(`,"owners":`))
	owners, hash, _ := bytes.Cut(rest, []byte(`,"hash":`))
	escaped := bytes.Contains(key, []byte(`\`)) && bytes.Contains(bytes.ReplaceAll(key, []byte(`\\`), nil), []byte(`\`))
	return path, key, owners, isKey && !escaped && bytes.HasSuffix(hash, []byte("\"},\n")) && bytes.Count(hash, []byte(`"`)) == 2
}
