package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// choice is what becomes of one path that differs from the checkpoint.
type choice struct {
	Change
	step, lost bool
	// cause says why a wanted path is no step.
	cause    string
	forcible bool
}

func (c *choice) keep(cause string, forcible bool) {
	c.step, c.cause, c.forcible = false, cause, forcible
}

// choose sorts all that differs from the checkpoint into steps, notes, and what is
// none of this undo's business.
func (p *planner) choose(changes []Change) {
	choices := make([]choice, len(changes))
	byPath := make(map[string]*choice, len(changes))
	databases := map[string]bool{}
	for i, c := range changes {
		choices[i].Change, byPath[c.Path] = c, &choices[i]
		databases[database(c.Path)] = databases[database(c.Path)] || p.wanted[c.Path]
	}
	for i := range choices {
		if c := &choices[i]; databases[database(c.Path)] {
			p.decide(c)
		}
	}
	keepDatabasesWhole(choices, byPath)
	// A folder goes only once it is empty.
	for _, c := range slices.Backward(choices) {
		if parent := byPath[path.Dir(c.Path)]; !c.step && c.After.Kind != Missing && parent != nil && parent.step && parent.Before.Kind != Folder {
			parent.keep("holds files that stay", false)
		}
	}
	for i := range choices {
		if c := &choices[i]; c.step && c.Before.Kind != Missing {
			p.makeWay(c, byPath)
		}
	}
	for _, c := range choices {
		parent := byPath[path.Dir(c.Path)]
		switch note := (Note{c.Path, c.cause, c.forcible}); {
		case c.step:
			p.plan.Steps = append(p.plan.Steps, c.Change)
		case c.cause == "" || parent != nil && parent.cause == c.cause && (!c.Before.Held() || !c.After.Held()):
		case c.lost:
			p.plan.Lost = append(p.plan.Lost, note)
		default:
			p.plan.Kept = append(p.plan.Kept, note)
		}
	}
}

func (p *planner) decide(c *choice) {
	var info fs.FileInfo
	if !c.After.Held() {
		// It may lie in a folder that the walk did not enter.
		var err error
		if info, err = os.Lstat(filepath.Join(p.store.Root, c.Path)); errors.Is(err, fs.ErrNotExist) {
			c.After = Entry{}
		}
	}
	switch {
	case !c.Before.Held() && c.Before.Object == Object{} && c.After.Kind != Missing:
		// It is still there, and nothing says that it changed.
	case !c.Before.Held():
		c.keep(c.Before.Kind.why(), false)
		c.lost = true
	case !c.After.Held():
		// No checkpoint could bring it back, so it is never removed, and replaced only by force.
		forcible := c.Before.Kind != Missing && (info == nil || info.IsDir() == (c.Before.Kind == Folder))
		if c.step = true; !forcible || !p.Force {
			c.keep(c.After.Kind.why(), forcible)
		}
	case p.theirs[c.Path] != "" && !p.Force:
		c.keep(p.theirs[c.Path], true)
	default:
		c.step = true
	}
}

// database returns the SQLite file that a journal belongs to, and any other path as it is.
func database(name string) string {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if main, ok := strings.CutSuffix(name, suffix); ok && filepath.Ext(main) != "" {
			return main
		}
	}
	return name
}

// keepDatabasesWhole puts a database and its journals back together or not at
// all: one with another state's journal is corrupt.
func keepDatabasesWhole(choices []choice, byPath map[string]*choice) {
	for i := range choices {
		c := &choices[i]
		main := database(c.Path)
		for _, name := range []string{main, main + "-wal", main + "-journal"} {
			if other := byPath[name]; c.step && other != nil && other.cause != "" {
				c.keep("belongs with "+path.Base(name)+", which stays", other.forcible)
			}
		}
	}
}

// makeWay adds the folders that a step needs, or gives it up where something
// that stays has taken the place of one.
func (p *planner) makeWay(c *choice, byPath map[string]*choice) {
	var needed []*choice
	for _, dir := range parents(c.Path) {
		parent := byPath[dir]
		switch {
		case parent == nil || parent.step || parent.After.Kind == Folder:
		case parent.After.Kind == Missing:
			needed = append(needed, parent)
		case parent.After.Held() || parent.After.Object != Object{}:
			c.keep("has no place: "+dir+" is no longer a folder", parent.forcible)
			return
		}
	}
	for _, parent := range needed {
		parent.step = true
	}
}
