package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"heeler/internal/guard/checkpoint"
	"heeler/internal/project/install"
)

type undoResult struct {
	Applied bool `json:"applied"`
	// To is the checkpoint gone back to, and Redo the one that takes the undo back.
	To      int                     `json:"to,omitempty"`
	Redo    int                     `json:"redo,omitempty"`
	Changes []change                `json:"changes"`
	Kept    []checkpoint.Note       `json:"kept"`
	Lost    []checkpoint.Note       `json:"lost"`
	Git     []checkpoint.GitCommand `json:"git"`
	Diff    string                  `json:"diff,omitempty"`
}

// described words each change by whether the path was missing before, after or neither.
func described(changes []checkpoint.Change, made, gone, other string) []change {
	words := []change{}
	for _, c := range changes {
		word := other
		if c.Before.Kind == checkpoint.Missing {
			word = made
		} else if c.After.Kind == checkpoint.Missing {
			word = gone
		}
		if cmp.Or(c.Before.Kind, c.After.Kind) == checkpoint.Folder {
			c.Path += "/"
		}
		words = append(words, change{c.Path, word})
	}
	return words
}

func undoSteps(steps []checkpoint.Change) []change {
	return described(steps, "delete", "create", "update")
}

// mostShown is how many lines of one kind a preview has.
const mostShown = 40

func (a *app) showUndoPlan(plan *checkpoint.Plan, diff string, f undoFlags) {
	target := plan.Target
	switch {
	case target.ID == 0:
		a.printf("Nothing to undo: no turn's changes are left. `heeler undo --list` shows the checkpoints.\n")
	case f.diff:
		a.printf("%s", diff)
	default:
		a.printf("Back to checkpoint %d, %s, at %s:\n", target.ID, occasion(target), target.Time.Local().Format(time.DateTime))
		// Deletions come first, so that a long list never hides them.
		for _, action := range []string{"delete", "update", "create"} {
			steps := slices.DeleteFunc(undoSteps(plan.Steps), func(c change) bool { return c.Action != action })
			for _, step := range steps[:min(len(steps), mostShown)] {
				a.printf("  %-7s %s\n", action, oneLine(step.Path))
			}
			a.andMore(action, len(steps))
		}
	}
	a.undoNotes("kept", plan.Kept)
	a.undoNotes("lost", plan.Lost)
	if slices.ContainsFunc(plan.Kept, func(n checkpoint.Note) bool { return n.Forcible }) {
		a.printf("--force also puts back what was changed since.\n")
	}
	if plan.Unfinished {
		a.printf("The turn was interrupted or still runs, so changes of your own may be among these.\n")
	}
	if plan.Shared {
		a.printf("Another conversation was at work too, and what its commands changed may be among these.\n")
	}
	for _, git := range plan.Git {
		a.printf("Undo never writes to .git, where %s. To bring that back:\n  %s\n", git.Cause, git.Command)
	}
	switch {
	case target.ID == 0 || f.diff:
	case len(plan.Steps) == 0:
		a.printf("No file to put back. To go further back, see `heeler undo --list` and use --to.\n")
	default:
		a.label(dim, "Undo cannot bring back pushes, databases on a server, files outside the project or files over the size limit.\n")
	}
}

// showTrouble keeps an undo from seeming to cover a turn that has no checkpoint.
func (a *app) showTrouble(t *checkpoint.Trouble) {
	a.label(yellow, fmt.Sprintf("No checkpoint could be taken at %s: %s.\n", t.Time.Local().Format(time.DateTime), t.Cause))
	a.printf("What an agent did without one counts as your own work; --to ID --force goes back over that too.\n")
}

func (a *app) undoNotes(word string, notes []checkpoint.Note) {
	for _, note := range notes[:min(len(notes), mostShown)] {
		a.label(yellow, fmt.Sprintf("  %-7s ", word))
		a.printf("%s: it %s\n", oneLine(note.Path), oneLine(note.Cause))
	}
	a.andMore(word, len(notes))
}

func (a *app) andMore(word string, all int) {
	if all > mostShown {
		a.printf("  %-7s %d more, which --format json lists\n", word, all-mostShown)
	}
}

// oneLine keeps a file's name from passing for a line of the preview.
func oneLine(name string) string { return strings.ReplaceAll(name, "\n", `\n`) }

func occasion(r checkpoint.Record) string {
	switch r.Reason {
	case checkpoint.TurnStart:
		return "before a turn of " + r.Client
	case checkpoint.BeforeDiscard:
		return "before a deletion by " + r.Client
	case checkpoint.Baseline:
		return "outside a turn"
	case checkpoint.TurnEnd:
		return "after a turn of " + r.Client
	}
	return strings.ReplaceAll(string(r.Reason), "-", " an ")
}

func undoDiff(store *checkpoint.Store, steps []checkpoint.Change) (string, error) {
	var diff strings.Builder
	err := store.Contents(steps, func(c checkpoint.Change, restored, present []byte) {
		if c.Before.Kind == c.After.Kind && c.Before.Mode != c.After.Mode {
			fmt.Fprintf(&diff, "Mode of %s: %v becomes %v\n", oneLine(c.Path), c.After.Mode, c.Before.Mode)
		}
		if (restored != nil || present != nil) && c.Before.Object != c.After.Object {
			diff.WriteString(install.FileDiff(oneLine(c.Path), present, restored))
		}
	})
	return diff.String(), err
}

func (a *app) showCheckpoints(listings []checkpoint.Listing, paths []string) error {
	type row struct {
		ID           int               `json:"id"`
		Time         time.Time         `json:"time"`
		Reason       checkpoint.Reason `json:"reason"`
		Client       string            `json:"client,omitempty"`
		Conversation string            `json:"conversation,omitempty"`
		Branch       string            `json:"branch,omitempty"`
		Head         string            `json:"head,omitempty"`
		Changes      []change          `json:"changes"`
	}
	rows, table := []row{}, [][]string{{"ID", "TIME", "TAKEN", "WHAT CHANGED NEXT"}}
	for _, l := range listings {
		changes := described(l.Changes, "create", "delete", "update")
		rows = append(rows, row{l.ID, l.Time, l.Reason, l.Client, l.Conversation, l.Git.Branch, l.Git.Head, changes})
		table = append(table, []string{strconv.Itoa(l.ID), l.Time.Local().Format(time.DateTime), occasion(l.Record), changeSummary(changes)})
	}
	return a.show(struct {
		Checkpoints []row `json:"checkpoints"`
	}{rows}, func() {
		switch {
		case len(rows) > 0:
			a.table(table)
		case len(paths) > 0:
			a.printf("No checkpoint shows a change to %s.\n", oneLine(strings.Join(paths, ", ")))
		default:
			a.printf("There are no checkpoints.\n")
		}
	})
}

func changeSummary(changes []change) string {
	var parts []string
	for _, action := range []string{"delete", "update", "create"} {
		of := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return c.Action != action })
		if len(of) > 1 {
			parts = append(parts, fmt.Sprintf("%sd %s and %d more", action, of[0].Path, len(of)-1))
		} else if len(of) == 1 {
			parts = append(parts, action+"d "+of[0].Path)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no file")
}
