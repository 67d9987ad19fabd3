package install

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"heeler/internal/settings"
	"heeler/internal/settings/block"
	"heeler/internal/settings/splice"
	"heeler/internal/settings/value"
)

// showsHeeler reports whether the file bears a mark of Heeler's in the place of
// one of its entries.
func (t *target) showsHeeler() bool {
	if t.before == nil {
		return false
	}
	arrays := map[[2]string]bool{}
	return slices.ContainsFunc(t.slots, func(s *slot) bool {
		e := s.entry
		switch e.Kind {
		case settings.File:
			return hasHeader(t.before)
		case settings.Block:
			doc, err := block.Parse(t.rel, t.before, &splice.Notes{})
			return err == nil && doc.Signed()
		}
		doc, err := t.document()
		if err != nil {
			return false
		}
		if id := [2]string{joinKey(e.Key), e.Sign}; e.Kind == settings.Item && e.Sign != "" && !arrays[id] {
			arrays[id] = true
			items, _ := doc.Get(e.Key)
			return value.Contains(items, e.Sign)
		}
		return doc.HasComment(e.Key, e.Comment)
	})
}

// without returns the settings in data as they are without the given records,
// and the notes that are then left.
func (t *target) without(data []byte, notes splice.Notes, records []record) (*target, error) {
	view := &target{spot: t.spot, rel: t.rel, byID: map[slotID]*slot{}, notes: notes.Clone(), after: data}
	for _, r := range records {
		if r.Displaced == nil || r.Displaced.Cuts != nil {
			s := view.slotFor(r.entry())
			s.locked = append(s.locked, r)
		}
	}
	return view, (&planner{want: Want{Force: true}, plan: &Plan{}}).editSettings(view)
}

// inferNotes stands in for lost notes: a container or file that holds nothing
// but Heeler's entries counts as created.
func (t *target) inferNotes(ours []*slot) {
	var guess splice.Notes
	var records []record
	for _, s := range ours {
		e := s.entry
		if e.Kind == settings.Unset || s.displaced != nil {
			continue
		}
		records = append(records, record{Path: e.Path, Kind: e.Kind, Key: e.Key, Name: e.Name, Hash: s.seen, Comment: e.Comment})
		for _, key := range containersOf(e, settings.IsTOML(t.rel)) {
			guess.AddContainer(key)
		}
	}
	guess.Sort()
	view, err := t.without(t.after, guess, records)
	if err != nil {
		return
	}
	t.inferred.Created = isBlank(view.after)
	for _, key := range guess.Containers {
		if _, left := slices.BinarySearchFunc(view.notes.Containers, key, slices.Compare); !left {
			t.inferred.AddContainer(key)
		}
	}
	t.notes.Merge(t.inferred)
}

// containersOf returns the containers that writing e into an empty file creates.
func containersOf(e settings.Entry, toml bool) [][]string {
	depth := len(e.Key) - 1
	if e.Kind == settings.Item {
		depth++
	}
	var keys [][]string
	if _, isTable := e.Value.(settings.Table); toml && (isTable || depth == 0) {
		return nil
	} else if toml {
		return append(keys, e.Key[:depth])
	}
	for n := range depth + 1 {
		keys = append(keys, e.Key[:n])
	}
	return keys
}

// createdFolders returns the folders that Heeler made or is about to make,
// except the lock file's own.
func (p *planner) createdFolders() []string {
	created := map[string]bool{}
	for _, folder := range p.old.Folders {
		created[folder] = true
	}
	for _, t := range p.targets {
		if _, inside := p.paths.relative(t.path); !inside || t.info != nil || t.after == nil {
			continue
		}
		for dir := path.Dir(t.name); !created[dir] && p.isMissing(dir); dir = path.Dir(dir) {
			created[dir] = true
		}
	}
	if p.recovering {
		p.inferFolders(created)
	}
	var folders []string
	for folder := range created {
		if (folder != "." || p.site.Personal) && (p.lockRel == "" || folder != path.Dir(p.lockRel)) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return folders
}

func (p *planner) isMissing(rel string) bool {
	s, err := p.paths.locate(rel)
	return err == nil && s.info == nil
}

// inferFolders adds the folders that hold nothing but what Heeler created.
func (p *planner) inferFolders(created map[string]bool) {
	ours, above := map[string]bool{}, map[string]bool{".": true}
	for _, t := range p.targets {
		if t.inferred.Created || t.notes.Created || slices.ContainsFunc(t.slotsOf(settings.File), func(s *slot) bool {
			return s.adopted || len(s.locked) > 0
		}) {
			ours[t.name] = true
			markFolders(above, t.name)
		}
	}
	delete(above, ".")
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(above))) {
		list, err := os.ReadDir(filepath.Join(p.paths.root.path, filepath.FromSlash(dir)))
		if err == nil && !slices.ContainsFunc(list, func(e os.DirEntry) bool { return !ours[dir+"/"+e.Name()] }) {
			ours[dir], created[dir] = true, true
		}
	}
}
