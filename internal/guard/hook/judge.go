package hook

import (
	"path/filepath"
	"slices"

	"heeler/internal/action"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Roots returns the projects whose policies apply to a client that started in
// dir, the nearest first: those above it as it is written and as it resolves.
func Roots(dir string) []string {
	resolved := fsys.Resolve(dir)
	roots := policy.Roots(resolved)
	if written, err := filepath.Abs(dir); err == nil && written != resolved {
		for _, root := range policy.Roots(written) {
			if root = fsys.Resolve(root); !slices.Contains(roots, root) {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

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

// Judge gives the strictest verdict of the policies at the roots. It changes
// nothing, so explain can show what the hook would say.
func (h *Hook) Judge(call action.Call, roots []string) Judgement {
	return h.judge(call, roots, "", nil)
}

// judge is Judge within a conversation, whose grants and answers count, and for a
// call that may be confined.
func (h *Hook) judge(call action.Call, roots []string, conversation string, held *confinement) Judgement {
	env := h.env()
	j := Judgement{Effects: guard.Effects(call, env)}
	var verdicts []action.Verdict
	for _, root := range roots {
		p, err := policy.Load(root)
		if err != nil {
			if j.Broken == nil {
				j.Broken = policy.Errors(err)[0]
			}
			if !guard.WayOut(j.Effects) {
				verdicts = append(verdicts, brokenPolicy(root, err))
			}
			continue
		}
		j.Policies = append(j.Policies, p)
		g := *h.guardOf(p, env, conversation)
		if call.Agent != "" {
			g.ReadOnlyAgents = content.ReadOnlyAgents(p)
		}
		held.join(&g, j.Effects)
		verdict := g.Judge(call, j.Effects)
		j.Granted = append(j.Granted, verdict.Answered...)
		if verdicts = append(verdicts, verdict); len(g.State.Grants) > 0 && len(verdict.Stops) == 0 {
			ungranted := g
			ungranted.State.Grants = nil
			j.Granted = append(j.Granted, ungranted.Judge(call, j.Effects).Stops...)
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
	return &g
}

func brokenPolicy(root string, err error) action.Verdict {
	fault := *policy.Errors(err)[0]
	fault.File = filepath.Join(root, fault.File)
	return action.Refusal("broken-policy", guard.Redact(fault.Error()),
		"Ask the user to mend it. Until then only `git status`, `git diff`, `git merge --abort`, `git rebase --abort` and `heeler check` pass.")
}

// env describes the workstation to the guard.
func (h *Hook) env() guard.Env {
	env := guard.SystemEnv()
	if home, err := state.Home(h.Process.Getenv); err == nil {
		env.Own, env.Checkpoints = append(env.Own, home), checkpoint.Home(home)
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
