package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/guard/state"
)

// statusItems is how many of a kind the start status names.
const statusItems = 3

// Status returns the few lines that tell an agent, as it starts, where it
// stands.
func Status(root string, pack client.Pack, getenv func(string) string, now time.Time) string {
	findings, p := Check(root, Options{Now: now})
	lines := []string{"Heeler guards this conversation. A stopped call says why and what to do instead."}
	if p != nil && p.Policy.Observe {
		lines[0] = "Heeler logs this conversation's calls."
	}
	if home, err := state.Home(getenv); err == nil {
		lines = append(lines, stateLines(state.Open(home, root).Snapshot(now), now)...)
	}
	var faults, expiring []string
	for _, f := range findings {
		if f.Severity == finding.Error {
			faults = append(faults, fmt.Sprintf("%s (%s: %s)", f.Code, f.Location(), f.Message))
		} else if f.Code == "exception-expiring" {
			expiring = append(expiring, f.Message)
		}
	}
	if len(faults) > 0 {
		lines = append(lines, "Tell the user that `heeler check` fails: "+few(faults)+".")
	}
	if len(expiring) > 0 {
		lines = append(lines, "Soon to expire: "+few(expiring)+".")
	}
	if p != nil && !p.Policy.Observe {
		for _, f := range Unsigned(p.Policy, now, pack.Manifest()) {
			lines = append(lines, "Note: "+f.Message+". Keep to the policy there by yourself.")
		}
	}
	return strings.Join(lines, "\n")
}

func few(items []string) string {
	if len(items) > statusItems {
		items = append(slices.Clip(items[:statusItems]), fmt.Sprintf("and %d more", len(items)-statusItems))
	}
	return strings.Join(items, "; ")
}

// ModeLine words the mode in force.
func ModeLine(s state.Snapshot, now time.Time) string {
	switch {
	case s.ModeDamage != nil:
		return "Mode analyse, because the mode's file is damaged: nothing may be written until the user runs `heeler mode none`."
	case s.Mode == state.Analyse:
		return fmt.Sprintf("Mode analyse for %s more: nothing may be written.", Left(s.ModeExpires, now))
	case s.Mode == state.Plan:
		return fmt.Sprintf("Mode plan for %s more: only %s/ may be written.", Left(s.ModeExpires, now), state.PlansDir)
	case s.Mode.HasPaths():
		return fmt.Sprintf("Mode %s for %s more: only %s may be written, and ignored build output.", s.Mode, Left(s.ModeExpires, now), s.Opens())
	}
	return "Mode none: the policy alone decides."
}

func stateLines(s state.Snapshot, now time.Time) []string {
	var lines []string
	if s.Mode != state.None {
		lines = append(lines, ModeLine(s, now))
	}
	var grants []string
	for _, g := range s.Grants {
		grants = append(grants, fmt.Sprintf("%s for %s more", Scope(g), Left(g.Expires, now)))
	}
	if len(grants) > 0 {
		lines = append(lines, "The user has granted "+few(grants)+".")
	}
	return lines
}

// Scope words what a grant covers.
func Scope(g state.Grant) string {
	narrowed := slices.Concat(g.Paths, g.MCP)
	if len(g.Questions) > 0 {
		narrowed = append(narrowed, "only what was asked")
	}
	if g.Conversation != "" {
		narrowed = append(narrowed, "conversation "+g.Conversation)
	}
	if len(narrowed) > 0 {
		return g.Rule + " (" + strings.Join(narrowed, ", ") + ")"
	}
	return g.Rule
}

// Left words the time until an end, as "1h5m" or "40s".
func Left(end, now time.Time) string {
	d := end.Sub(now).Round(time.Second)
	if d < time.Minute {
		return d.String()
	}
	return strings.Replace(strings.TrimSuffix(d.Round(time.Minute).String(), "0s"), "h0m", "h", 1)
}
