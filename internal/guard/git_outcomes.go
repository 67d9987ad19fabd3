package guard

import (
	"path"
	"slices"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/forecast"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// forecast returns what the call would do to repositories.
func (j *judge) forecast() []forecast.Outcome {
	if j.outcomes == nil {
		j.outcomes = append([]forecast.Outcome{}, forecast.Of(forecast.World{
			Disk: j.disk.View, Checkouts: j.disk.checkouts, Root: j.root.written, Dir: j.disk.Abs("/", j.call.Dir), Args: j.call.Args,
			Ignored: j.disk.Ignored, Scratch: j.scratch, Reached: j.reached,
		}, j.effects)...)
	}
	return j.outcomes
}

// objectsTo returns the predicate of a rule that stops outcomes of some kinds.
func objectsTo(kinds ...forecast.Kind) predicate {
	return predicate{whole: func(j *judge, rule *policy.Rule) {
		for _, o := range j.forecast() {
			if !slices.Contains(kinds, o.Kind) {
				continue
			}
			s, p := j.subject(o.Effect), match.Place{}
			if len(s.places) > 0 {
				p = s.places[len(s.places)-1].Place
			}
			stop := action.Stop{
				Decision: j.granted(rule, j.excepted(rule, s, p), s, p), Rule: rule.ID, Effect: o.Effect, Loses: o.Loses,
				Cause: j.actor(o.Effect) + " would " + tidy(o.Does), Reason: rule.Reason, Instead: rule.Instead, Subject: o.Subject, Suggested: o.Suggested,
			}
			// A deployment resets the server's checkout, which is ordinary work on that host.
			if c := o.Effect.Command; c != nil && c.Host != "" && commandIs(c, "git reset", "git checkout", "git restore") {
				stop.Subject = action.HostSubject + c.Host
			}
			switch {
			case stop.Decision == action.Pass:
			case o.Kind == forecast.ByName:
				stop.Cause, stop.Effect.Source = j.cause(o.Effect), tidy(o.Effect.Source)
				if !j.answered(&stop) {
					j.relies = append(j.relies, stop)
				}
			case o.Kind == forecast.SkipsHooks:
				stop.Reason, stop.Instead = "The hooks are the project's checks.", "Run it with the hooks, and fix what they report."
				fallthrough
			default:
				j.add(stop)
			}
		}
	}}
}

// reached lists the files that an effect on part of a tree picks, but for those
// in folders that a tool fills.
func (j *judge) reached(e action.Effect) []string {
	if j.scratch(e.Path) || j.root.rel(e.Path) == "" {
		return nil
	}
	var all lister
	if j.disk.Walk(e.Path, e.Tree, &all) != nil || len(all) > fsys.MaxEntries {
		return []string{e.Path}
	}
	var names []string
	for _, rel := range all {
		if name := j.disk.Abs(e.Path, rel); e.Tree.Confirm == nil || e.Tree.Confirm(name) {
			names = append(names, name)
		}
	}
	return names
}

type lister []string

func (*lister) Wants(string) bool { return true }

func (*lister) Enter(rel string, _ bool) (enter, wanted bool) {
	return !match.Generated(path.Base(rel)), true
}

func (l *lister) Visit(rel string) bool {
	*l = append(*l, rel)
	return len(*l) > fsys.MaxEntries
}
