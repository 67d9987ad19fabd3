package guard

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"heeler/internal/action"
)

// question names what a stop asks, so that a yes can be found again. That is the
// rule and the subject or, without a subject, the rule and this very call.
func (j *judge) question(stop action.Stop) string {
	parts := []string{stop.Rule, stop.Subject}
	switch c := j.call; {
	case strings.HasPrefix(stop.Subject, action.HostSubject):
		parts[0] = ""
	case stop.Subject == "":
		parts = append(parts, c.Dir, c.Script, c.Patch)
		for _, e := range c.Effects {
			parts = append(parts, string(e.Kind), e.Path, e.Host, e.Server, e.Tool)
		}
		for _, arg := range c.Args {
			parts = append(parts, arg.Key, arg.Value)
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:QuestionLength/2])
}

// QuestionLength is the number of hexadecimal digits in Stop.Question.
const QuestionLength = 12

// answered gives a stop that asks its Question, and reports whether the user has
// said yes to that in this conversation.
func (j *judge) answered(stop *action.Stop) bool {
	if stop.Decision != action.Ask {
		return false
	}
	if strings.Contains(stop.Subject, action.Unknown) {
		stop.Subject = ""
	}
	stop.Question = j.question(*stop)
	if j.State.Answered == nil || !j.State.Answered(stop.Question) {
		return false
	}
	if !slices.ContainsFunc(j.yes, func(s action.Stop) bool { return s.Rule == stop.Rule }) {
		j.yes = append(j.yes, *stop)
	}
	return true
}

// fileOrHost returns the subject of a question about one file or one host to
// fetch from. A yes never carries over to a deletion, or to a whole folder.
func (j *judge) fileOrHost(e action.Effect) string {
	switch {
	case e.Kind == action.Fetch:
		return "fetch:" + e.Host
	case e.Kind == action.Write && e.Tree == nil:
		return "file:" + j.disk.Resolve(e.Path)
	}
	return ""
}

// vetSuggestions drops each suggested form that this policy would stop as well.
func (j *judge) vetSuggestions() {
	for i := range j.stops {
		if stop := &j.stops[i]; stop.Suggested != "" {
			call := action.Call{Tool: j.call.Tool, Dir: j.call.Dir, Agent: j.call.Agent, Script: stop.Suggested, Dialect: j.call.Dialect}
			if len(j.run(call, Effects(call, j.Env)).stops) > 0 {
				stop.Suggested = ""
			}
		}
	}
}
