package hook

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// Prompt words a question that the client is about to put to a human.
func Prompt(v action.Verdict) string {
	first := v.Stops[0]
	text := fmt.Sprintf("heeler: %s asks for your approval: %s\n%s", first.Rule, first.Cause, first.Reason)
	// A yes answers every question, so none may go unseen.
	for _, stop := range v.Stops[1:] {
		text = strings.TrimSpace(text) + fmt.Sprintf("\nAlso %s: %s", stop.Rule, stop.Cause)
	}
	return strings.TrimSpace(text)
}

// Refusal words a stop for the agent: the rule, the cause and the way out.
func (j Judgement) Refusal(conversation string) string {
	stops := j.Verdict.Stops
	first := stops[0]
	head, advice := "denied by "+first.Rule, []string{first.Reason, first.Instead}
	if first.Source != "" {
		advice = append(advice, "The rule is not the repository's: it stands in "+first.Source+".")
	}
	if first.Suggested != "" {
		advice = append(advice, "This passes: `"+first.Suggested+"`.")
	}
	if first.Decision == action.Ask {
		head = first.Rule + " needs a human's approval"
		advice = append(advice, "The user can approve it by running `"+strings.Join(j.Grants(conversation), "` and `")+"` in their own terminal.")
	} else if first.Instead == "" {
		advice = append(advice, "Tell the user what you need; don't try another route.")
	}
	lines := []string{"heeler: " + head + ": " + first.Cause, strings.Join(slices.DeleteFunc(advice, func(s string) bool { return s == "" }), " ")}
	// One answer covers all that is in the way, so that a second try is not stopped by the next thing.
	for i, stop := range stops {
		if !slices.ContainsFunc(stops[:i], func(s action.Stop) bool {
			return s.Rule == stop.Rule || s.Effect.Source == stop.Effect.Source && !s.Effect.Several
		}) && i > 0 {
			lines = append(lines, "Also stopped, by "+stop.Rule+": "+stop.Cause)
		}
	}
	if j.compound() {
		lines = append(lines, "No part of this call ran. Run the other parts by themselves if you still need them.")
	}
	return strings.Join(lines, "\n")
}

// compound reports whether the call has several commands, or a patch several files.
func (j Judgement) compound() bool {
	part := func(e action.Effect) string {
		if e.Source == "" && e.Kind != action.Read {
			return e.Path
		}
		return e.Source
	}
	return slices.ContainsFunc(j.Effects, func(e action.Effect) bool { return e.Several || part(e) != "" && part(e) != part(j.Effects[0]) })
}

// Grants returns the commands that answer the stops. Under version 2 one answers
// these questions alone, and in this conversation alone.
func (j Judgement) Grants(conversation string) (commands []string) {
	var rules, questions []string
	for _, stop := range j.Verdict.Stops {
		rules, questions = append(rules, stop.Rule), append(questions, stop.Question)
	}
	rules, questions = policy.Unique(rules), policy.Unique(questions)
	if !plainWord(conversation) || !slices.ContainsFunc(j.Policies, func(p *policy.Policy) bool { return p.Version >= 2 }) {
		for _, rule := range rules {
			commands = append(commands, "heeler grant "+rule+" --for 30m")
		}
		return commands
	}
	command := "heeler grant " + strings.Join(rules, " ") + " --conversation " + conversation
	if !slices.Contains(questions, "") {
		command += " --only " + strings.Join(questions, ",")
	}
	return []string{command}
}

// plainWord reports whether an id can be pasted into any shell as it is.
func plainWord(id string) bool {
	return id != "" && len(id) <= 128 && id[0] != '-' &&
		strings.Trim(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:") == ""
}
