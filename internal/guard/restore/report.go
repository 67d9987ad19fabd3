package restore

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard"
)

// maxNamed is how many files a message names.
const maxNamed = 8

// Item is one change that was to be put back.
type Item struct {
	// Path is from the root, and Verb says what had been done to it.
	Path, Verb string
	Stop       action.Stop
	// Kept says that what stood there was put aside.
	Kept    bool
	Failure error
}

// Report is what one event did, and has to say.
type Report struct {
	Items []Item
	// Reinstated holds approved edits that had been put back before they were known as such.
	Reinstated []string
	// Note is for the agent and Notice for the user. Either may be about an
	// earlier event, whose reply could not carry it.
	Note, Notice string
}

// untold is what a conversation's agent and user have yet to hear.
type untold struct {
	Conversation string    `json:"conversation"`
	Time         time.Time `json:"time"`
	Note         string    `json:"note,omitempty"`
	Notice       string    `json:"notice,omitempty"`
}

// tell hands over as much as the event's reply can carry.
func (s *session) tell(e Event) {
	if r := s.report; len(r.Items)+len(r.Reinstated) > 0 {
		s.Untold = append(s.Untold, untold{e.Conversation, s.now, r.note(), r.notice()})
	}
	for i := range s.Untold {
		u := &s.Untold[i]
		if u.Conversation != e.Conversation {
			continue
		}
		if e.Note {
			s.report.Note, u.Note = strings.TrimSpace(s.report.Note+"\n"+u.Note), ""
		}
		// Where a client shows no notices, the note asks the agent to pass it on.
		if e.Notice || e.Moment == TurnEnd {
			s.report.Notice, u.Notice = strings.TrimSpace(s.report.Notice+"\n"+u.Notice), ""
		}
	}
	s.Untold = slices.DeleteFunc(s.Untold, func(u untold) bool { return u.Note+u.Notice == "" || s.now.Sub(u.Time).Abs() > forgotten })
}

// shown makes a path fit for a message, and for pasting into a shell.
func shown(rel string) string {
	if rel = guard.Redact(rel); strings.ContainsFunc(rel, func(r rune) bool { return !strconv.IsPrint(r) || strings.ContainsRune(" \"'`$\\;&|<>()*?", r) }) {
		return strconv.Quote(rel)
	}
	return rel
}

func (r Report) list(separator string, word func(Item) string) string {
	var words []string
	for _, item := range r.Items[:min(len(r.Items), maxNamed)] {
		words = append(words, word(item))
	}
	if more := len(r.Items) - maxNamed; more > 0 {
		words = append(words, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(words, separator)
}

func (item Item) outcome() string {
	switch {
	case item.Failure != nil:
		return "could not be put back: " + fsys.Cause(item.Failure)
	case item.Verb == "created":
		return "has been removed"
	}
	return "has been put back"
}

func (r Report) kept() bool {
	return slices.ContainsFunc(r.Items, func(item Item) bool { return item.Kept })
}

func (r Report) note() string {
	var lines []string
	for _, name := range r.Reinstated {
		lines = append(lines, "heeler: the edit of "+shown(name)+" was approved, and stands after all.")
	}
	if len(r.Items) == 0 {
		return strings.Join(lines, "\n")
	}
	lines = append(lines, "heeler: restored protected files that changed while a call or its background job ran.", r.list("\n", func(item Item) string {
		return fmt.Sprintf("- %s was %s, which %s stops, and %s.", shown(item.Path), item.Verb, item.Stop.Rule, item.outcome())
	}))
	for _, item := range r.Items {
		advice := item.Stop.Rule + ": " + strings.TrimSpace(item.Stop.Reason+" "+item.Stop.Instead)
		if item.Stop.Rule == "lockfiles" {
			advice += " If a script runs the package manager, run that yourself."
		} else if item.Stop.Decision == action.Ask {
			advice += " To have the user asked, edit the file itself."
		}
		if !slices.Contains(lines, advice) {
			lines = append(lines, advice)
		}
	}
	last := "Don't try another route. If the change was staged or committed, it is still there."
	if r.kept() {
		last += " Tell the user, who may have saved the file meanwhile: `heeler reclaim PATH` in their terminal brings back what was replaced."
	}
	return strings.Join(append(lines, last), "\n")
}

func (r Report) notice() string {
	if len(r.Items) == 0 {
		return ""
	}
	text := "heeler: while the agent's command ran, " + r.list("; ", func(item Item) string {
		return shown(item.Path) + " was " + item.Verb + " and " + item.outcome()
	}) + "."
	if r.kept() {
		name := "PATH"
		if len(r.Items) == 1 {
			name = shown(r.Items[0].Path)
		}
		text += " If the change was yours, `heeler reclaim " + name + "` brings it back."
	}
	return text
}
