package hook

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

const aboutMarks = "heeler: each [heeler:redacted …] in a call's output stands for a secret or a private term. The real text is unchanged where it came from. " +
	"Never write such a mark into a file, and don't try another route to the value."

// redacting returns the policies in force that redact. For one that is broken the
// built-in rules stand in, so that the way out shows its output and no secret.
func redacting(in *inforce.Set) (policies []*policy.Policy) {
	for _, source := range in.Sources() {
		p := source.Policy
		if p == nil {
			p, _ = policy.ParseOuter(source.Kind, source.File, source.Root, []byte("version = 2\n"))
		}
		if p != nil && p.Redacts() {
			policies = append(policies, p)
		}
	}
	return policies
}

// redact takes the secrets out of what a call gave. Where the client lets nothing
// replace that, a known value has it withheld, or else the model is told.
func (h *Hook) redact(d *decoded, roots []string, a *client.Answer) {
	e := d.event
	if len(e.Output) <= len(`""`) {
		return
	}
	values := h.values(e, d)
	if values == nil {
		return
	}
	var names []string
	output, changed := secret.MapStrings(e.Output, func(text string) string {
		if !e.Can.Replace {
			for _, m := range values.Known(text) {
				names = append(names, m.Name)
			}
		}
		return values.Redact(text)
	})
	store, remembers := h.store(roots[0])
	firstTime := func(key string) bool { return !remembers || store.FirstTime(e.Conversation, key) }
	slices.Sort(names)
	names = slices.Compact(names)
	shown := strings.Join(names[:min(len(names), 5)], ", ")
	switch {
	case changed && e.Can.Replace:
		if a.Output = output; e.Can.AsError {
			// Even the second hook replaces: were it mistaken, its silence would show the secret.
			a.Output = client.Marshal("heeler: the call ran, and this is its output with secrets redacted:\n" + client.OutputText(output))
			if remembers && store.Second(e.Conversation, e.CallID+string(output), map[bool]string{false: state.ProjectHook, true: state.UserHook}[h.User]) {
				a.Output = client.Marshal("(redacted by heeler)")
			}
		}
		if e.Can.Note && firstTime(e.Context+"/marks") {
			addLine(&a.Context, aboutMarks)
		}
	case shown == "":
	case e.Can.Hold && h.hold(e, roots, "heeler: stopped, because a failed call's output holds what is secret or private ("+shown+"), and no hook can redact it."):
	case firstTime("shown/" + e.CallID + shown):
		addLine(&a.Context, "heeler: this output holds what is secret or private ("+shown+"), and could not be redacted. Don't repeat or use it, and tell the user.")
	}
}

// values returns what is to be redacted from the event's output, or nil if no policy
// asks for that. Which files are really secret is asked only if a value from one of
// them shows, which spares nearly every call the rules and git.
func (h *Hook) values(e client.Event, d *decoded) *secret.Redactor {
	policies := redacting(d.in)
	if len(policies) == 0 {
		return nil
	}
	home, _ := state.Home(h.Process.Getenv) // without it, no scan is remembered
	var suspected, values secret.Redactor
	var suspects []guard.Suspects
	for _, p := range policies {
		if values.AddTerms(p.Privacy.Terms); p.Outer() && d.in.Homely() {
			continue
		}
		suspects = append(suspects, guard.SuspectsOf(p, d.trees, home))
		suspects[len(suspects)-1].AddAll(&suspected)
	}
	shows := false
	secret.MapStrings(e.Output, func(text string) string {
		shows = shows || len(suspected.Known(text)) > 0
		return text
	})
	for _, s := range client.If(shows, suspects...) {
		g := &guard.Guard{Policy: s.Policy, Now: h.Now, Env: h.env()}
		if store, ok := h.store(s.Policy.Root); ok {
			g.State = store.During(e.Conversation, store.Snapshot(h.Now))
		}
		s.AddSecret(&values, g)
	}
	if h.Process.Environ != nil {
		values.AddEnvironment(h.Process.Environ())
	}
	return &values
}

// withhold keeps from the model an output that could not be searched for secrets.
func (h *Hook) withhold(e client.Event, in *inforce.Set, cause string) client.Answer {
	message := "heeler: the call ran, but its output is withheld, because it could not be searched for secrets: " +
		cause + ". Have it print less, or ask the user to run `heeler doctor`."
	if len(redacting(in)) == 0 || e.Can.Hold && h.hold(e, in.Roots, message) {
		return client.Answer{Decision: action.Pass}
	}
	return client.Answer{Decision: action.Deny, Message: message}
}

// hold leaves word for batch, and reports whether it could.
func (h *Hook) hold(e client.Event, roots []string, message string) bool {
	store, ok := h.store(roots[0])
	return ok && store.Hold(e.Conversation, e.Context, message) == nil
}

// batch ends the run if one of the calls that have just run gave what is to be held.
func (h *Hook) batch(e client.Event, roots []string) client.Answer {
	if store, ok := h.store(roots[0]); ok {
		if message := store.Held(e.Conversation, e.Context); message != "" {
			return client.Answer{Decision: action.Deny, Message: message}
		}
	}
	return client.Answer{Decision: action.Pass}
}
