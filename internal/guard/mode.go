package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
)

// checkMode stops a change that the mode or the caller's role rules out.
func (j *judge) checkMode(effect action.Effect) {
	changes := effect.Kind == action.Write || effect.Kind == action.Delete ||
		effect.Kind == action.Run && effect.Command != nil && effect.Command.Changes && !effect.Command.Help
	if !changes {
		return
	}
	stop := action.Stop{Decision: action.Deny, Effect: effect}
	switch {
	case j.call.Agent != "" && slices.ContainsFunc(j.ReadOnlyAgents, func(name string) bool { return strings.EqualFold(name, j.call.Agent) }):
		stop.Rule, stop.Reason = ReadOnlyAgent, "This subagent only reads."
		stop.Instead = "Report what should change, and leave the change to the main agent."
	case j.State.Mode == state.Analyse:
		stop.Rule, stop.Reason = AnalyseMode, "The user has set analyse mode, in which nothing is written."
		stop.Instead = "Describe the change. The user ends the mode with `heeler mode none`."
	case j.State.Mode == state.Plan && !j.writesPlan(effect):
		stop.Rule, stop.Reason = PlanMode, "The user has set plan mode, in which only plans are written."
		stop.Instead = "Write the plan to " + state.PlansDir + "/. The user ends the mode with `heeler mode none`."
	default:
		return
	}
	if stop.Cause = j.cause(effect); effect.Kind == action.Run {
		stop.Cause = j.actor(effect) + " would change files"
	}
	j.add(stop)
}

func (j *judge) writesPlan(effect action.Effect) bool {
	if effect.Path == "" || strings.HasPrefix(effect.Path, "/"+action.Unknown) {
		return false
	}
	// Only where it really lands counts: a link in the plans folder may lead anywhere.
	p := j.place(j.subject(effect).real, false)
	inClientFolder := func(rel string) bool {
		first, rest, _ := strings.Cut(rel, "/")
		return slices.Contains(clientFolders(), first) && slices.Contains(planAreas(), firstPart(rest))
	}
	if p.InRoot != "" {
		return fsys.Within(p.InRoot, state.PlansDir) || inClientFolder(p.InRoot)
	}
	return inClientFolder(p.InHome) || fsys.Within(p.InHome, ".local/share/opencode/plans")
}
