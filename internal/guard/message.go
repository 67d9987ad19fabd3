package guard

import (
	"cmp"
	"path"
	"strings"
	"unicode"

	"heeler/internal/action"
	"heeler/internal/policy"
)

// maxStops bounds the objections of one rule with one decision.
const maxStops = 5

func (j *judge) add(stop action.Stop) {
	if stop.Source = j.Policy.Source; j.answered(&stop) {
		return
	}
	same := 0
	for _, other := range j.stops {
		if other.Rule == stop.Rule && other.Decision == stop.Decision {
			if same++; same == maxStops || other.Cause == stop.Cause {
				return
			}
		}
	}
	stop.Effect.Source = tidy(stop.Effect.Source)
	j.stops = append(j.stops, stop)
}

func (j *judge) object(rule *policy.Rule, decision action.Decision, effect action.Effect) {
	stop := action.Stop{Decision: decision, Rule: rule.ID, Effect: effect, Cause: j.cause(effect), Reason: rule.Reason, Instead: rule.Instead}
	switch {
	case effect.Kind == action.Read && effect.Tree != nil && j.disk.IsFile(effect.Path):
		stop.Instead = j.narrowerSearch(effect) + " Don't try another route to this file."
	case effect.Kind == action.Fetch && effect.Unresolved():
		stop.Cause = j.actor(effect) + " would contact a host that is not known before it runs"
		stop.Instead = "Write the URL out, or set its variable in the same command."
	}
	if rule.OneYes {
		stop.Subject = j.fileOrHost(effect)
	}
	if explain := predicateOf(rule).explain; explain != nil {
		explain(j, rule, &stop)
	}
	j.add(stop)
}

// narrowerSearch offers a form of a recursive read that leaves the file out.
func (j *judge) narrowerSearch(effect action.Effect) string {
	name := tidy(path.Base(effect.Path))
	skippable := strings.HasPrefix(name, ".") || j.disk.Ignored(effect.Path)
	switch {
	case effect.Source == "":
		return "Search a folder or a file pattern that leaves out " + name + "."
	case skippable && (strings.Contains(effect.Source, "grep") || strings.HasPrefix(effect.Source, "rg ")):
		return "Search with plain rg, which skips hidden and ignored files, or name the folders or file types (--include='*.py')."
	}
	return "Name the files or folders that you need, or leave this one out (--exclude='" + name + "'; with rg, -g '!" + name + "')."
}

// cause says what the call would do.
func (j *judge) cause(e action.Effect) string {
	actor := j.actor(e)
	switch e.Kind {
	case action.Fetch:
		return actor + " would contact " + tidy(e.Host)
	case action.MCP:
		return "the call would use the MCP tool " + tidy(strings.TrimPrefix(e.Server+"/"+e.Tool, "/"))
	case action.Run:
		words := operands(e.Command)
		command := tidy(strings.Join(append([]string{e.Command.Program}, words[:min(len(words), 2)]...), " "))
		if strings.HasPrefix(actor, "`"+e.Command.Program) {
			return "the call would run " + actor
		}
		return actor + " would run " + command
	}
	verb, target := string(e.Kind), tidy(j.shown(e.Path))
	if e.Moved {
		verb = "move"
	}
	if !e.NoFollow {
		if resolved := tidy(j.shown(j.disk.Resolve(e.Path))); resolved != target {
			target += ", which is " + resolved
		}
	}
	return actor + " would " + verb + " " + target
}

// actor names the part of the call that has an effect.
func (j *judge) actor(e action.Effect) string {
	if e.Source != "" {
		return "`" + tidy(e.Source) + "`"
	}
	return cmp.Or(tidy(j.call.Tool), "the call")
}

// maxShown is how many characters of a command or path a message quotes.
const maxShown = 160

// tidy makes text from a call fit for a message: one short line with no secret
// and no control character in it.
func tidy(text string) string {
	line, _, clipped := strings.Cut(text, "\n")
	// The margin lets a token that straddles the cut be recognised.
	runes := []rune(Redact(line[:min(len(line), 16*maxShown)]))
	if len(runes) > maxShown {
		runes, clipped = runes[:maxShown], true
	}
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = ' '
		}
	}
	if clipped {
		return string(runes) + " ..."
	}
	return string(runes)
}
