package hook

import (
	"fmt"
	"path/filepath"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/guard/forecast"
	"heeler/internal/policy"
)

// HalfSwitch names the stop of a git command that the client's sandbox would leave half done.
const HalfSwitch = "half-switch"

// keepSwitchWhole refuses to let git go to a commit whose files it cannot all put in
// place. Git would go there all the same, and the next commit would take back what
// others have changed in those files.
func (h *Hook) keepSwitchWhole(d *decoded, j *Judgement) {
	if j.Verdict.Decision() == action.Deny || len(j.Policies) == 0 || j.Policies[0].Kind != policy.Repository || !forecast.MayReplace(j.Effects) {
		return
	}
	pack := h.packOf(d)
	if pack == nil || pack.Freezes == nil {
		return
	}
	w := client.NewWorkstation(j.Policies[0].Root, d.event.Start, h.Process.Getenv)
	frozen := pack.Freezes(j.Policies[0], w)
	if frozen == nil || w.Top == "" {
		return
	}
	r := forecast.Replaced(&git.Checkout{Top: filepath.ToSlash(w.Top)}, j.Effects, func(file string) bool { return frozen(filepath.FromSlash(file)) })
	if r == nil || r.Unsure && !frozen(filepath.Join(w.Root, policy.File)) {
		return
	}
	const named = 3
	files := strings.ReplaceAll(strings.Join(r.Files[:min(len(r.Files), named)], ", "), filepath.ToSlash(w.Top)+"/", "")
	if len(r.Files) > named {
		files += fmt.Sprintf(" and %d more", len(r.Files)-named)
	}
	command := "`" + guard.Redact(r.Effect.Source) + "`"
	cause := command + " has to replace " + files + ", which " + pack.Short + "'s sandbox keeps read-only, so it would be half done"
	instead := "Ask the user to run it in their own terminal. Don't try another route."
	switch {
	case r.Unsure:
		cause, instead = command+" may have to replace files that "+pack.Short+"'s sandbox keeps read-only", "Fetch first, and then name the branch in a call of its own."
	case r.LeftBehind:
		cause = command + " could record " + files + " as on the branch before, because the last switch could not replace that"
		instead = "Ask the user to finish the switch in their own terminal, with `git restore` on those files."
	}
	j.Verdict = guard.Strictest(j.Verdict, action.Refusal(HalfSwitch, cause, instead))
}
