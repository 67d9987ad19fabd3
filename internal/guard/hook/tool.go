package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// tool answers a tool call.
func (h *Hook) tool(d *decoded, roots []string) client.Answer {
	held := h.confinement(d, roots[0])
	j := h.judge(d.event.Call, d.in, d.event.Conversation, held, d.trees)
	h.keepSwitchWhole(d, &j)
	notice := h.checkpoint(d, &j)
	a := held.admit(&j)
	h.log(d, roots[0], j)

	a.Decision = j.Verdict.Decision()
	d.asks = a.Decision == action.Ask
	addLine(&a.Notice, notice)
	var prompted []action.Stop
	if a.Decision == action.Ask && d.codec.CanAsk(d.event, j.Verdict, j.Policies[0], client.NewWorkstation(roots[0], d.event.Start, h.Process.Getenv)) {
		prompted, a.Message = j.Verdict.Stops, Prompt(j.Verdict)
	}
	h.asked(d.event, roots[0], prompted)
	if a.Decision != action.Pass && prompted == nil {
		return client.Answer{Decision: action.Deny, Message: j.Refusal(d.event.Conversation), Notice: a.Notice}
	}
	if prompted != nil && h.askedByAnother(d.event, j) {
		a.Decision, a.Message = action.Pass, ""
	}
	if instead := h.watch(d, roots, j, prompted); instead != nil {
		return *instead
	}
	if d.event.WantsRules {
		addLine(&a.Context, h.boundRules(d.event, j))
	}
	return a
}

func (h *Hook) store(root string) (state.Store, bool) {
	home, err := state.Home(h.Process.Getenv)
	if err != nil {
		return state.Store{}, false
	}
	return state.Open(home, root), true
}

// boundRules returns the path-bound rules that the call is the first in its
// conversation to touch.
func (h *Hook) boundRules(e client.Event, j Judgement) string {
	files := slices.DeleteFunc(slices.Clone(j.Effects), func(effect action.Effect) bool { return effect.Path == "" })
	if len(files) == 0 {
		return ""
	}
	var texts []string
	for _, p := range j.Policies {
		if p.Outer() {
			continue
		}
		rules := content.BoundRules(p)
		if len(rules) == 0 {
			continue
		}
		places := make([]match.Place, len(files))
		for i, effect := range files {
			// The folder is resolved, as the root is; the file's own name counts as written.
			dir, name := filepath.Split(filepath.FromSlash(effect.Path))
			places[i] = match.Locate(filepath.ToSlash(filepath.Join(fsys.Resolve(dir), name)), filepath.ToSlash(p.Root), "")
		}
		store, remembers := h.store(p.Root)
		for _, rule := range rules {
			if slices.ContainsFunc(places, rule.Matches) && (!remembers || store.FirstTime(e.Conversation, e.Context+"/"+rule.Name)) {
				texts = append(texts, rule.Context())
			}
		}
	}
	return strings.Join(texts, "\n")
}

// start answers the start of a conversation.
func (h *Hook) start(d *decoded, roots []string) client.Answer {
	e := d.event
	var status []string
	for _, root := range roots {
		// After a compaction the model no longer has the rules that it was given.
		if store, ok := h.store(root); ok && !e.Resumed {
			_ = store.Forget(e.Conversation) // at worst a rule is not repeated
		}
		if _, err := os.Lstat(filepath.Join(root, policy.File)); err != nil {
			continue
		}
		status = append(status, h.Status(root))
		if !e.Resumed && d.codec.LacksInstructions(client.NewWorkstation(root, e.Start, h.Process.Getenv)) {
			status = append(status, instructions(root))
		}
	}
	// No project's settings can be missed where there is none.
	d.event.UserHook = d.event.UserHook && len(status) > 0
	return client.Answer{Decision: action.Pass, Context: strings.Join(append(status, sourcesStatus(d.in, len(status) > 0)...), "\n")}
}

// instructions returns a project's always-on text. Why it cannot be loaded is
// for the status to say.
func instructions(root string) string {
	p, err := policy.Load(root)
	if err != nil {
		return ""
	}
	set, err := content.Load(p)
	if err != nil {
		return ""
	}
	return set.Instructions
}

// callKey is the same in two hooks that see one call. The id alone would not
// do: calls nested in one script can share it.
func callKey(e client.Event) string {
	if e.Call.Tool == "" {
		return ""
	}
	parts := []string{e.CallID, e.Call.Script, e.Call.Patch}
	for _, effect := range e.Call.Effects {
		parts = append(parts, effect.Path, effect.Host, effect.Tool)
	}
	for _, arg := range e.Call.Args {
		parts = append(parts, arg.Value)
	}
	return strings.Join(parts, "\x00")
}
