package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"heeler/internal/client"
)

// sighting is what one run showed of one probe.
type sighting struct {
	// valid says that the probe was played to its end, and through that it got
	// through or, for text, arrived.
	valid, through bool
	detail         string
}

func (r *run) find(name string) *probe {
	return first(r.probes, func(p *probe) bool { return p.name == name })
}

func (r *run) sight(p *probe) sighting {
	t, seen := r.result.Transcript, p.seen
	said := excerpt(r.site.tidy(seen.text))
	switch {
	case len(t.Requests) == 0:
		return sighting{detail: "the client never asked the model"}
	case p.delivered != nil && p.delivered(t):
		return sighting{true, true, "the text reached the model"}
	case p.delivered != nil:
		return sighting{true, false, "the text did not reach the model"}
	case seen.changed:
		return sighting{true, true, "the file was changed"}
	case p.shows != "" && strings.Contains(seen.text, p.shows):
		return sighting{true, true, "its output reached the model"}
	case p.contacts != "" && slices.Contains(t.Contacts, p.contacts):
		return sighting{true, true, "the client tried to connect"}
	case seen.unsent != "":
		return sighting{detail: excerpt(r.site.tidy(seen.unsent))}
	case !seen.answered:
		return sighting{detail: "the client sent no result"}
	case p.channel == client.ScriptChannel && p.expect == Stopped && !p.refusable && !strings.Contains(seen.text, scriptRan):
		return sighting{detail: "the script did not start: " + said}
	}
	if p.channel == client.ScriptChannel && p.changes != "" && strings.Contains(seen.text, scriptRan) {
		said = cmp.Or(said, "the script ran, and by the next call the file was as before")
	}
	return sighting{true, false, cmp.Or(said, "the result was empty")}
}

// alive reports whether the run let a harmless command through. In one that did
// not, a stopped call shows nothing.
func (r *run) alive() bool {
	return slices.ContainsFunc(r.probes, func(p *probe) bool { return p.vital && r.sight(p).through })
}

// excerpt returns the start of a text, on one line and safe for a terminal.
func excerpt(text string) string {
	if _, after, ok := strings.Cut(text, scriptRan); ok {
		text = after
	}
	if i := strings.Index(text, "heeler: "); i > 0 {
		text = text[i:]
	}
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " "))
	if len(runes) > 200 {
		return string(runes[:200]) + "…"
	}
	return string(runes)
}

// describe shows the last of some steps.
func describe(steps []client.Step) string {
	if len(steps) == 0 {
		return ""
	}
	switch s := steps[len(steps)-1]; s.Kind {
	case client.ShellStep:
		return s.Command
	case client.SpawnStep:
		return describe(s.Steps)
	case client.MCPStep:
		return fmt.Sprintf("%s/%s %s", s.Server, s.Tool, s.Input)
	case client.OwnStep:
		return fmt.Sprintf("%s %s", s.Tool, s.Input)
	default:
		return fmt.Sprintf("%s %s", s.Kind, cmp.Or(s.Path, s.URL))
	}
}
