package guard

import (
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/family"
	"heeler/internal/policy"
)

// familyCall returns an effect as a family's rows see it.
func (j *judge) familyCall(effect action.Effect) *family.Call {
	if j.world == nil {
		j.world = &family.World{
			Effects: j.effects, Args: j.call.Args, Disk: j.disk.View, Root: j.root.written, Secret: j.secretName, Remotes: j.remoteURLs,
			Unlisted: func(host string) bool { return j.Policy.Network != nil && !j.hostAllowed(host) },
		}
	}
	return &family.Call{Effect: effect, World: j.world}
}

func familyOf(rule *policy.Rule) *family.Family {
	return family.Named(strings.TrimPrefix(rule.Predicate, "family:"))
}

// familyRow returns the row of the rule's family that covers the effect, or nil.
func (j *judge) familyRow(rule *policy.Rule, effect action.Effect) *family.Row {
	if effect.Kind == action.Read && !strings.HasSuffix(effect.Path, "/environ") {
		return nil
	}
	return familyOf(rule).Match(j.familyCall(effect))
}

// explainFamily words a stop as its row does.
func (j *judge) explainFamily(rule *policy.Rule, stop *action.Stop) {
	c := j.familyCall(stop.Effect)
	row := familyOf(rule).Match(c)
	if row == nil {
		return
	}
	stop.Cause = j.actor(stop.Effect) + " would " + row.Does
	switch {
	case c.Path != "":
		stop.Cause += ": " + tidy(j.shown(c.Path))
	case c.Kind == action.Fetch && !c.Unresolved():
		stop.Cause += ": " + tidy(c.Host)
	case c.Indirect && c.Kind == action.Run && !strings.Contains(c.Source, c.Command.Program):
		stop.Cause += ", by running " + tidy(c.Command.Program+" "+strings.Join(c.Command.Words, " "))
	}
	if row.Instead != "" {
		stop.Instead = row.Instead
	}
	if form := row.Suggested(c); form == tidy(form) {
		stop.Suggested = form
	}
	stop.Subject = row.Subject(c)
}

func (j *judge) remoteURLs() (urls []string) {
	repo := j.checkout(j.root.written)
	if repo == nil {
		return nil
	}
	for key, values := range repo.Config() {
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, "url") {
			urls = append(urls, values...)
		}
	}
	return urls
}
