package guard

import (
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell/patch"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

// FindSecret reports whether the text holds a private key or an access token,
// and names its kind.
func FindSecret(text string) (kind string, found bool) { return secret.Find(text) }

// Redact returns the text without the keys, tokens and passwords in it.
func Redact(text string) string { return secret.Redact(text) }

// checkContent applies secret-content to all the text of the call.
func (j *judge) checkContent(rule *policy.Rule) {
	if kind, found := j.findInCall(); found {
		if decision := j.contentDecision(rule); decision != action.Pass {
			j.add(action.Stop{Decision: decision, Rule: rule.ID, Cause: "the call holds " + kind, Reason: rule.Reason, Instead: rule.Instead})
		}
	}
}

// texts returns all that the call would store or send.
func (j *judge) texts() []string {
	// Taking a leaked key out of a file must stay possible, so of a patch only
	// the added lines count.
	texts := append([]string{withoutRemovedLines(j.call.Script), patch.Added(j.call.Patch)}, j.call.Content...)
	for _, arg := range j.call.Args {
		texts = append(texts, arg.Value)
	}
	for _, effect := range j.call.Effects {
		texts = append(texts, effect.Host, effect.Source)
	}
	return texts
}

func (j *judge) findInCall() (kind string, found bool) {
	for _, text := range j.texts() {
		if kind, found = secret.Find(text); found {
			return kind, true
		}
	}
	return "", false
}

func withoutRemovedLines(script string) string {
	before, rest, found := strings.Cut(script, "*** Begin Patch\n")
	body, after, closed := strings.Cut(rest, "\n*** End Patch")
	if !found || !closed || !strings.Contains(before, "apply_patch") {
		return script
	}
	return before + patch.Added(body) + "\n" + after
}

// contentDecision honours an exception or a grant for certain files, such as
// test fixtures, if the call writes those files and sends nothing anywhere.
func (j *judge) contentDecision(rule *policy.Rule) action.Decision {
	decide := func(s *subject, p match.Place) action.Decision { return j.granted(rule, j.excepted(rule, s, p), s, p) }
	decision, targeted := action.Pass, false
	for _, effect := range j.effects {
		if effect.Kind == action.Run || effect.Kind == action.Read || effect.Folder {
			continue
		}
		s := j.subject(effect)
		if targeted = true; len(s.places) == 0 {
			s.places = []place{{}}
		}
		for _, p := range s.places {
			decision = stricter(decision, decide(s, p.Place))
		}
	}
	if !targeted {
		return decide(&subject{}, match.Place{})
	}
	return decision
}
