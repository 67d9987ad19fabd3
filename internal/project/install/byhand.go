package install

import (
	"errors"
	"strings"

	"heeler/internal/settings"
)

// ByHand says what to change in the file that an error of Apply names, for someone
// who has to do that themselves. It returns "" for any other error.
func (p *Plan) ByHand(err error) string {
	fault, ok := errors.AsType[*settings.FileError](err)
	if !ok || errors.Is(err, ErrChanged) {
		return ""
	}
	var text strings.Builder
	for _, w := range p.job.files {
		if w.Path != fault.Path {
			continue
		}
		// What an empty file would get.
		empty := &target{rel: w.rel, byID: map[slotID]*slot{}}
		var remove []string
		for _, s := range p.Statuses {
			switch {
			case s.Entry.Path != w.rel || s.State == Current:
			case s.State == Obsolete || s.Entry.Value == nil && s.Entry.Text == "":
				remove = append(remove, s.Entry.Label())
			default:
				empty.slotFor(s.Entry).wanted = true
			}
		}
		if (&planner{plan: &Plan{}, targets: []*target{empty}}).editTargets() == nil && len(empty.after) > 0 {
			text.WriteString("\nAdd this to it by hand:\n\n" + string(empty.after))
		}
		if len(remove) > 0 {
			text.WriteString("\nRemove this from it by hand:\n\n" + strings.Join(remove, "\n") + "\n")
		}
	}
	return strings.TrimRight(text.String(), "\n")
}
