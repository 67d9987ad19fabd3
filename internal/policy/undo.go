package policy

import (
	"fmt"

	"heeler/internal/action"
)

// Undo says whether checkpoints are taken, and their bounds.
type Undo struct {
	Enabled                         bool
	KeepDays, MaxTotalMB, MaxFileMB int
}

// DefaultUndo returns what holds for a version 2 policy without an [undo] table.
func DefaultUndo() Undo { return Undo{Enabled: true, KeepDays: 14, MaxTotalMB: 1024, MaxFileMB: 50} }

// undoTable is the [undo] table as written.
type undoTable struct {
	Enabled    *bool `toml:"enabled"`
	KeepDays   *int  `toml:"keep_days"`
	MaxTotalMB *int  `toml:"max_total_mb"`
	MaxFileMB  *int  `toml:"max_file_mb"`
}

// undoBound is one number of the table, as written and as it holds.
type undoBound struct {
	key            string
	most           int
	written, holds *int
}

func (t *undoTable) bounds(u *Undo) [3]undoBound {
	return [...]undoBound{
		{"keep_days", 3650, t.KeepDays, &u.KeepDays},
		{"max_total_mb", 1 << 20, t.MaxTotalMB, &u.MaxTotalMB},
		// A file is held in memory while it is stored.
		{"max_file_mb", 1024, t.MaxFileMB, &u.MaxFileMB},
	}
}

func (r *report) undo(d *document) {
	if d.Undo == nil {
		return
	}
	if d.Version == 1 {
		r.addf(Spot{Table: "undo"}, "[undo] needs policy version 2; run `heeler upgrade` first")
	}
	for _, b := range d.Undo.bounds(&Undo{}) {
		if b.written != nil && (*b.written < 1 || *b.written > b.most) {
			r.addf(Spot{Table: "undo", Key: b.key}, "%q must be from 1 to %d; to take no checkpoints, write enabled = false", b.key, b.most)
		}
	}
}

// undo lays the files' tables over each other. What one has written, a later
// one can only raise.
func (f *folder) undo(docs []*document) {
	var required bool
	var written [3]bool
	for _, doc := range docs {
		if doc.Version >= 2 && f.Undo == (Undo{}) {
			f.Undo = DefaultUndo()
		}
		if doc.Undo == nil {
			continue
		}
		if on := doc.Undo.Enabled; on != nil && !*on && required {
			f.overrule(doc, Spot{Table: "undo", Key: "enabled"}, "enabled = false")
		} else if on != nil {
			f.Undo.Enabled, required = *on, *on
		}
		for i, b := range doc.Undo.bounds(&f.Undo) {
			if b.written != nil && written[i] && *b.written < *b.holds {
				f.overrule(doc, Spot{Table: "undo", Key: b.key}, fmt.Sprint(b.key, " = ", *b.written))
			} else if b.written != nil {
				*b.holds, written[i] = *b.written, true
			}
		}
	}
}

func (c *comparison) undo() {
	if c.old.Undo.Enabled && !c.Undo.Enabled {
		c.addf(Spot{Table: "undo", Key: "enabled"}, "checkpoints are no longer taken")
		return
	}
	old := new(undoTable).bounds(&c.old.Undo)
	for i, b := range new(undoTable).bounds(&c.Undo) {
		if c.old.Undo.Enabled && *b.holds < *old[i].holds {
			c.addf(Spot{Table: "undo", Key: b.key}, "checkpoints hold less: %s goes from %d to %d", b.key, *old[i].holds, *b.holds)
		}
	}
}

// undoRules are the tables of own-files on checkpoints.
func undoRules() []Rule {
	return []Rule{
		{
			ID: OwnFiles, Predicate: "checkpoint-store", Reason: "Checkpoints hold the real secret files, and are the user's way back.",
			Instead: "`heeler undo --list` shows what changed, and `heeler undo --yes` asks the user to go back.",
		},
		{
			ID: OwnFiles, Effect: action.Ask, Predicate: "undo", Reason: "An undo rewrites the working tree.",
			Instead: "Or the user can run `heeler undo` themselves, which shows what it will do.",
		},
	}
}
