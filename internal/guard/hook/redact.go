package hook

import (
	"slices"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
)

// withhold keeps from the model an output that could not be searched for secrets.
func (h *Hook) withhold(_ *decoded, roots []string, cause string) client.Answer {
	redacts := func(root string) bool {
		p, err := policy.Load(root)
		return err != nil || p.Version >= 2
	}
	if !slices.ContainsFunc(roots, redacts) {
		return client.Answer{Decision: action.Pass}
	}
	return client.Answer{Decision: action.Deny, Message: "heeler: the call ran, but its output is withheld: " + cause + "."}
}
