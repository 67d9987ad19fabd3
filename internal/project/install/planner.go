package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"heeler/internal/fsys"
	"heeler/internal/settings"
	"heeler/internal/settings/meaning"
)

// planner holds the state of one call of Site.Plan.
type planner struct {
	site  Site
	want  Want
	plan  *Plan
	paths *resolver

	lockFile spot
	lockRel  string // empty if the lock file lies outside the root
	lockData []byte
	old      lock
	health   health
	// recovering says that the lock file is lost and Heeler has been here, so
	// that a value equal to a wanted one is taken for Heeler's.
	recovering bool

	targets       []*target
	byRel, byPath map[string]*target
	// settled names the files whose merge conflicts the plan resolves.
	settled []string
	strays  []stray
	digests meaning.Digests
}

// Plan works out what it takes to bring the site to want. It writes nothing.
// An error is a *FileError or a *FormatError.
func (s Site) Plan(want Want) (*Plan, error) {
	// Waiting for a running Apply avoids a half-changed picture. Where that
	// fails the plan is still safe, because Apply checks what it replaces.
	if release, err := s.exclude(false); err == nil {
		defer release()
	}
	p := &planner{
		site: s, want: want, plan: &Plan{force: want.Force},
		byRel: map[string]*target{}, byPath: map[string]*target{},
	}
	for _, step := range []func() error{p.readLock, p.gather, p.readTargets, p.editTargets, p.rescue} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.finish()
	return p.plan, nil
}

func (p *planner) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.plan.Notes[max(0, len(p.plan.Notes)-2):], text) {
		p.plan.Notes = append(p.plan.Notes, text)
	}
}

func causeOf(err error) string {
	if fault := (*settings.FileError)(nil); errors.As(err, &fault) {
		return fault.Cause
	}
	return err.Error()
}

func (p *planner) readLock() (err error) {
	if p.paths, err = newResolver(p.site); err != nil {
		return err
	}
	if p.lockFile, p.lockRel, err = p.paths.locateLock(); err != nil {
		return err
	}
	if p.lockData, err = p.lockFile.read(); err != nil {
		return err
	}
	p.old, p.health, err = p.decodeInReach()
	p.plan.Version, p.plan.Source = p.old.Version, p.old.Source
	return err
}

func (p *planner) readTargets() error {
	if err := inParallel(p.targets, p.readTarget); err != nil {
		return err
	}
	for _, t := range p.targets {
		p.settle(t)
	}
	p.recovering = p.health == corrupt || p.health == absent && slices.ContainsFunc(p.targets, (*target).showsHeeler)
	switch {
	case len(p.settled) > 0:
		p.plan.Recovered = "Heeler's entries have merge conflicts in " + strings.Join(p.settled, ", ") + "; they are written anew from the policy"
	case p.health == conflicted:
		p.plan.Recovered = "the lock file has merge conflicts; both sides were read"
	case p.health == corrupt:
		p.plan.Recovered = "the lock file is damaged; Heeler's entries were recognised by their content"
	case p.recovering:
		p.plan.Recovered = "the lock file is missing; Heeler's entries were recognised by their content"
	case p.old.Pending:
		p.plan.Recovered = "an earlier run was interrupted"
	}
	return nil
}

func (p *planner) readTarget(t *target) (err error) {
	if t.mode = p.newMode(); t.info != nil {
		t.mode = t.info.Mode()
	}
	switch {
	case t.renames == nil && !slices.ContainsFunc(t.slots, func(s *slot) bool { return !s.stays() }):
	case t.info != nil && t.info.IsDir() && !slices.ContainsFunc(t.slots, func(s *slot) bool { return s.wanted }):
		for _, s := range t.slots { // a folder has taken the place of an unwanted file
			s.locked, s.former, s.others = nil, false, nil
		}
	default:
		t.before, err = t.read()
		t.after = t.before
	}
	return err
}

func (p *planner) newMode() fs.FileMode {
	if p.site.Personal {
		return 0o600
	}
	return 0o666
}

// editTargets works out each file's new content. Whatever goes comes first, so
// that a file can pass from one kind of entry to another.
func (p *planner) editTargets() error {
	_ = inParallel(p.targets, p.hashWhole) // neither can fail
	var digesting sync.WaitGroup
	defer digesting.Wait()
	digesting.Go(func() { _ = inParallel(p.targets, p.digestWhole) })
	for _, t := range p.targets {
		stages := []func(*target) error{p.editWhole, p.editBlock, p.editSettings}
		switch {
		case t.wants(settings.File):
			stages[0], stages[2] = stages[2], stages[0]
		case t.wants(settings.Block):
			stages[1], stages[2] = stages[2], stages[1]
		}
		for _, stage := range stages {
			if err := stage(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// setShared gives a shared file its new content. One that Heeler created goes
// when nothing is left in it.
func (t *target) setShared(data []byte) {
	switch {
	case isBlank(data) && (t.notes.Created || t.after == nil):
		data = nil
	case t.after == nil:
		t.notes.Created = true
	}
	t.after, t.doc = data, nil
}

func isBlank(data []byte) bool {
	return len(bytes.TrimSpace(fsys.Normalize(data))) == 0
}

// finish turns the edited targets into statuses, changes and the next lock.
func (p *planner) finish() {
	next := lock{Version: p.want.Version, Source: p.want.Source, others: p.old.others}
	if next.Version == "" {
		next.Version, next.Source = p.old.Version, p.old.Source
	}
	job := &p.plan.job
	inUse := map[string]bool{}
	for _, t := range p.targets {
		count := len(next.Entries)
		for _, s := range t.slots {
			next.Entries = append(next.Entries, p.records(s)...)
			if s.state != "" {
				p.plan.Statuses = append(p.plan.Statuses, Status{Entry: s.entry, State: s.state, Line: s.line, Found: s.found, Cosmetic: s.cosmetic})
			}
		}
		if len(next.Entries) > count {
			markFolders(inUse, t.name)
			if !t.notes.IsZero() {
				next.Files = append(next.Files, fileNotes{next.Entries[count].Path, t.notes})
			}
		}
		if w := t.write(); w.changes() {
			job.files = append(job.files, w)
			p.plan.Changes = append(p.plan.Changes, w.Change)
		}
	}
	if p.old.Pending {
		job.litter = p.litter()
	}
	for _, folder := range p.createdFolders() {
		if inUse[folder] {
			next.Folders = append(next.Folders, folder)
		} else {
			job.folders = append(job.folders, folder)
		}
	}
	if p.want.Stamp != nil {
		next.Version, next.Source = p.want.Stamp(p.old.Version, p.old.Source, len(job.files) > 0)
	}
	p.finishLock(next)
}

// litter names what an interrupted run may have staged: a file, or a folder above one.
func (p *planner) litter() (names []string) {
	seen := map[string]bool{p.paths.root.path: true}
	for _, t := range p.targets {
		for path := t.path; !seen[path] && path != filepath.Dir(path); path = filepath.Dir(path) {
			seen[path], names = true, append(names, tempName(path))
		}
	}
	return names
}

func (t *target) write() write {
	w := write{Change: Change{Path: t.name, Before: t.before, After: t.after}, rel: t.rel, path: t.path, info: t.info, mode: t.mode, precious: t.renames != nil || t.shelters}
	for _, s := range t.slots {
		w.precious = w.precious || s.entry.Kind != settings.File || s.displaced != nil
	}
	return w
}

func markFolders(set map[string]bool, name string) {
	for dir := path.Dir(name); !set[dir]; dir = path.Dir(dir) {
		set[dir] = true
	}
}

func (p *planner) finishLock(next lock) {
	job := &p.plan.job
	job.site = p.site
	job.lock = write{
		Change: Change{Path: p.lockFile.name, Before: p.lockData},
		rel:    p.lockRel, path: p.lockFile.path, info: p.lockFile.info, mode: p.newMode(), precious: true,
	}
	if info := p.lockFile.info; info != nil {
		job.lock.mode = info.Mode()
	}
	if len(next.Entries)+len(p.want.Entries) > 0 {
		job.lock.After = next.encode()
		// A formatter or a CRLF checkout changes nothing that the lock file says.
		if p.health == sound && (len(job.files) == 0 || !p.site.Personal) && !bytes.Equal(job.lock.After, p.lockData) && bytes.Equal(job.lock.After, p.old.encode()) {
			job.lock.After = p.lockData
		}
	}
	if p.lockRel != "" && job.lock.changes() {
		p.plan.Changes = append(p.plan.Changes, job.lock.Change)
	}
	if len(job.files) > 0 {
		job.pending = p.pendingLock(next)
	}
}

// pendingLock returns the lock that knows the files both before and after.
func (p *planner) pendingLock(next lock) []byte {
	pending := lock{Version: next.Version, Source: p.old.Source, Pending: true, others: next.others}
	pending.add(p.old)
	for _, t := range p.targets {
		for _, s := range t.slots {
			if s.adopted || p.torn(s) {
				pending.Entries = append(pending.Entries, record{
					Path: s.entry.Path, Kind: s.entry.Kind, Key: s.entry.Key, Name: s.entry.Name, Sign: s.entry.Sign,
					Owners: s.entry.Owners, Hash: s.seen, Comment: s.entry.Comment,
				})
			}
		}
		if len(t.slots) > 0 && !t.inferred.IsZero() {
			pending.Files = append(pending.Files, fileNotes{t.rel, t.inferred})
		}
	}
	pending.add(next)
	pending.Folders = append(pending.Folders, p.plan.job.folders...)
	return pending.encode()
}
