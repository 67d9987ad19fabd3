package hook

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/action"
)

// Message words a stop for the agent: the rule, the cause and the way out.
// Prompted says that the client is about to put the question to a human.
func Message(v action.Verdict, prompted bool) string {
	first := v.Stops[0]
	advice := strings.TrimSpace(first.Reason + " " + first.Instead)
	if prompted {
		return strings.TrimSpace(fmt.Sprintf("heeler: %s asks for your approval: %s\n%s", first.Rule, first.Cause, first.Reason))
	}
	if first.Decision == action.Deny {
		if first.Instead == "" {
			advice = strings.TrimSpace(advice + " Tell the user what you need; don't try another route.")
		}
		return fmt.Sprintf("heeler: denied by %s: %s\n%s", first.Rule, first.Cause, advice)
	}
	var grants []string
	for _, stop := range v.Stops {
		if grant := "`heeler grant " + stop.Rule + " --for 30m`"; !slices.Contains(grants, grant) {
			grants = append(grants, grant)
		}
	}
	return fmt.Sprintf("heeler: %s needs a human's approval: %s\n%s", first.Rule, first.Cause,
		strings.TrimSpace(advice+" The user can approve it by running "+strings.Join(grants, " and ")+" in their own terminal."))
}
