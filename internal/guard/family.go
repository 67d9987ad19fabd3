package guard

import (
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/family"
	"heeler/internal/policy"
)

// familyRow returns the row that covers the effect, if the rule is a family's.
func (j *judge) familyRow(rule *policy.Rule, effect action.Effect) *family.Row {
	name, ok := strings.CutPrefix(rule.Predicate, "family:")
	if !ok {
		return nil
	}
	if j.world == nil {
		j.world = &family.World{Effects: j.effects, Args: j.call.Args, Disk: j.disk.View, Root: j.root.written}
	}
	return family.Named(name).Match(&family.Call{Effect: effect, World: j.world})
}

// explainFamily words a stop as its row does.
func (j *judge) explainFamily(rule *policy.Rule, stop *action.Stop) {
	row := j.familyRow(rule, stop.Effect)
	if row == nil {
		return
	}
	stop.Cause = j.actor(stop.Effect) + " would " + row.Does
	if row.Instead != "" {
		stop.Instead = row.Instead
	}
}
