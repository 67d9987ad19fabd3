package hook

import (
	"path/filepath"
	"slices"

	"heeler/internal/action"
	"heeler/internal/content"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/scan"
	"heeler/internal/policy"
)

// Judgement is a verdict with what it rests on.
type Judgement struct {
	Verdict action.Verdict
	Effects []action.Effect
	// Granted holds the objections that a grant or an earlier yes has answered.
	Granted []action.Stop
	// Policies holds those that loaded, the nearest first, and Broken the fault of
	// the first that did not.
	Policies []*policy.Policy
	Broken   error
	// Unconfined is as in the log.
	Unconfined string
}

// Judge gives the strictest verdict of the policies in force. It changes
// nothing, so explain can show what the hook would say.
func (h *Hook) Judge(call action.Call, in *inforce.Set) Judgement {
	return h.judge(call, in, "", nil, nil)
}

// judge is Judge within a conversation, whose grants and answers count, and for a
// call that may be confined. Without trees, it keeps no scan.
func (h *Hook) judge(call action.Call, in *inforce.Set, conversation string, held *confinement, trees scan.Trees) Judgement {
	env := h.envAt(in.Places)
	if trees != nil {
		env.Tree = func(root string) *scan.Tree { return trees.Of(in.State, root) }
	}
	j := Judgement{Effects: guard.Effects(call, env), Policies: in.Policies()}
	var verdicts []action.Verdict
	for _, source := range in.Sources() {
		if source.Err == nil {
			continue
		}
		if j.Broken == nil {
			j.Broken = policy.Errors(source.Err)[0]
		}
		if !guard.WayOut(j.Effects) {
			verdicts = append(verdicts, brokenPolicy(source.Root, source.Err))
		}
	}
	env.Masked = held.hold(in, env, j.Effects)
	for _, p := range slices.Concat(j.Policies, beyondProjects(in)) {
		g := h.guardOf(p, env, conversation)
		if call.Agent != "" {
			g.ReadOnlyAgents = content.ReadOnlyAgents(p)
		}
		if !confines(p) {
			g.Env.Masked = nil
		}
		verdict := g.Judge(call, j.Effects)
		j.Granted = append(j.Granted, verdict.Answered...)
		if verdicts = append(verdicts, verdict); len(g.State.Grants) > 0 && len(verdict.Stops) == 0 {
			g.State.Grants = nil
			j.Granted = append(j.Granted, g.Judge(call, j.Effects).Stops...)
		}
	}
	j.Verdict = guard.Strictest(verdicts...)
	return j
}

// guardOf returns the guard of a conversation under a policy.
func (h *Hook) guardOf(p *policy.Policy, env guard.Env, conversation string) *guard.Guard {
	g := guard.Guard{Policy: p, Now: h.Now, Env: env}
	for _, dir := range content.OrganisationDirs(p) {
		g.Env.Own = append(slices.Clip(g.Env.Own), filepath.Join(p.Root, dir))
	}
	if store, ok := h.store(p.Root); ok {
		g.State = store.During(conversation, store.Snapshot(h.Now))
	}
	if p.GrantRoot == "" {
		return &g
	}
	// The mode is not taken over: its paths start at that root, whose own policy holds it.
	if store, ok := h.store(p.GrantRoot); ok {
		given := store.During(conversation, store.Snapshot(h.Now))
		g.State.Grants, g.State.Answered = append(g.State.Grants, given.Grants...), given.Answered
	}
	return &g
}

func brokenPolicy(root string, err error) action.Verdict {
	fault := *policy.Errors(err)[0]
	if !filepath.IsAbs(fault.File) {
		fault.File = filepath.Join(root, fault.File)
	}
	return action.Refusal("broken-policy", guard.Redact(fault.Error()),
		"Ask the user to mend it. Until then only `git status`, `git diff`, `git merge --abort`, `git rebase --abort` and `heeler check` pass.")
}

// env describes the workstation to the guard.
func (h *Hook) env() guard.Env { return h.envAt(inforce.PlacesOf(h.Process.Getenv)) }

func (h *Hook) envAt(places inforce.Places) guard.Env {
	env := guard.SystemEnv()
	if env.Own = append(env.Own, places.Own()...); places.State != "" {
		env.Own, env.Checkpoints = append(env.Own, places.State), checkpoint.Home(places.State)
	}
	for _, pack := range h.Packs {
		if dir := pack.User.Dir; dir.Variable != "" && filepath.IsAbs(h.Process.Getenv(dir.Variable)) {
			env.Vars[dir.Variable] = h.Process.Getenv(dir.Variable)
			env.Moved = append(env.Moved, guard.Moved{Dir: env.Vars[dir.Variable], Usual: dir.Usual})
		}
	}
	// One may lie in another, and the innermost counts.
	slices.SortFunc(env.Moved, func(a, b guard.Moved) int { return len(b.Dir) - len(a.Dir) })
	return env
}
