package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/state"
	"heeler/internal/match"
)

// checkMode stops a change that the mode or the caller's role rules out.
func (j *judge) checkMode(effect action.Effect) {
	changes := effect.Kind == action.Write || effect.Kind == action.Delete ||
		effect.Kind == action.Run && effect.Command != nil && effect.Command.Changes && !effect.Command.Help
	if !changes || j.State.Mode == state.None && j.call.Agent == "" || j.writesBuildOutput(effect) {
		return
	}
	stop := action.Stop{Decision: action.Deny, Effect: effect}
	switch {
	case j.OnlyReads(j.call.Agent):
		stop.Rule, stop.Reason = ReadOnlyAgent, "This subagent only reads."
		stop.Instead = "Report what should change, and leave the change to the main agent."
	case j.State.Mode == state.Analyse:
		stop.Rule, stop.Reason = AnalyseMode, "The user has set analyse mode, in which nothing is written."
		stop.Instead = "Describe the change. The user ends the mode with `heeler mode none`."
	case j.State.Mode == state.Plan && !j.writesPlan(effect):
		stop.Rule, stop.Reason = PlanMode, "The user has set plan mode, in which only plans are written."
		stop.Instead = "Write the plan to " + state.PlansDir + "/. The user ends the mode with `heeler mode none`."
	case j.State.Mode.HasPaths() && !j.withinMode(effect):
		stop.Rule = "mode-" + j.State.Mode.String()
		stop.Reason = "The user has set " + j.State.Mode.String() + " mode, in which only " + j.State.Opens() + " may be written."
		stop.Instead = "Tell the user what else should change. They name other paths with `heeler mode " + j.State.Mode.String() +
			" --path`, or end the mode with `heeler mode none`."
	default:
		return
	}
	if stop.Cause = j.cause(effect); effect.Kind == action.Run {
		stop.Cause = j.actor(effect) + " would change files"
	}
	j.add(stop)
}

// OnlyReads reports whether a type of subagent may write nothing.
func (g *Guard) OnlyReads(agent string) bool {
	return agent != "" && slices.ContainsFunc(g.ReadOnlyAgents, func(name string) bool { return strings.EqualFold(name, agent) })
}

// writesBuildOutput reports whether an effect is on what a build makes and git ignores.
func (j *judge) writesBuildOutput(effect action.Effect) bool {
	if j.Policy.Version == 1 || effect.Path == "" || strings.HasPrefix(effect.Path, "/"+action.Unknown) {
		return false
	}
	name := j.subject(effect).real
	isDir := j.disk.IsDir(name) || effect.Folder || effect.Tree != nil && !j.disk.Exists(name)
	return checkpoint.BuildOutput(j.root.rel(name), isDir) && j.ignored(name, isDir)
}

// ignored reports whether git ignores a path of the project, and tracks nothing there.
func (j *judge) ignored(name string, isDir bool) bool {
	if !j.disk.Ignored(name) && (!isDir || !j.disk.ignoresAt(fsys.Parent(name)).hides(name, true)) {
		return false
	}
	repo := j.checkout(j.root.real)
	if repo == nil {
		return false
	}
	rel, _ := fsys.Rel(name, repo.Top)
	tracked := repo.Tracked()
	_, exact := slices.BinarySearch(tracked, rel)
	below, _ := slices.BinarySearch(tracked, rel+"/")
	return repo.Err == nil && !exact && (below == len(tracked) || !strings.HasPrefix(tracked[below], rel+"/"))
}

// withinMode reports whether a change is one that the mode change, tests or docs allows.
func (j *judge) withinMode(effect action.Effect) bool {
	if effect.Kind == action.Run {
		// What a formatter or an install changes beyond the mode's paths is put back afterwards.
		return j.Policy.Undo.Enabled || commandIs(effect.Command, "git add", "git commit", "git push")
	}
	if strings.HasPrefix(effect.Path, "/"+action.Unknown) {
		return false
	}
	name := j.subject(effect).real
	p := j.place(name, j.disk.IsDir(name) || effect.Folder || effect.Tree != nil)
	paths := j.State.ModePaths
	switch {
	case p.InRoot == "":
		return j.scratch(name) || j.writesPlan(effect) || match.AnyPath(paths, p.Place)
	case effect.Folder && effect.Kind == action.Write:
		return true
	case len(paths) > 0:
	case j.State.Mode == state.Tests:
		paths = j.Policy.TestPaths()
	case j.State.Mode == state.Docs:
		paths = j.Policy.DocPaths()
	default:
		return true
	}
	// A tool that is given a folder may change only some of its files, which shows afterwards.
	return match.AnyPath(paths, p.Place) || j.Policy.Undo.Enabled && effect.Kind == action.Write && j.disk.IsDir(name)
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
