package hook

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Unconfined names the stop of a call that the level "strict" finds no hold on.
const Unconfined = "unconfined"

// confinement is what will hold one shell call while it runs.
type confinement struct {
	h     *Hook
	d     *decoded
	store confine.Store
	pack  client.Pack
	w     *client.Workstation

	// guards holds those of the policies that confine, and effects what they judge.
	guards  []*guard.Guard
	effects []action.Effect
	// own holds the places of the personal and machine policies.
	own []string
	// prepared does its work once, and only for a call that is to run or to search.
	prepared func() prepared
}

type prepared struct {
	gap    client.Gap
	plans  []confine.Plan
	permit confine.Permit
}

// confinement returns nil for what is no shell call.
func (h *Hook) confinement(d *decoded, root string) *confinement {
	pack := h.packOf(d)
	if d.event.Call.Script == "" || pack == nil {
		return nil
	}
	c := &confinement{h: h, d: d, store: h.entryStore(), pack: pack}
	c.prepared = sync.OnceValue(func() prepared {
		c.w = client.NewWorkstation(root, d.event.Start, h.Process.Getenv)
		return c.prepare()
	})
	return c
}

func (h *Hook) entryStore() confine.Store {
	home, _ := state.Home(h.Process.Getenv) // prepare says so
	return confine.Store{State: home}
}

// packOf returns the client that sent the event, or nil.
func (h *Hook) packOf(d *decoded) client.Pack {
	if i := slices.IndexFunc(h.Packs, func(p client.Pack) bool { return p.Name() == d.codec.Name() }); i >= 0 {
		return h.Packs[i]
	}
	return nil
}

func confines(p *policy.Policy) bool { return p.Confines(runtime.GOOS) }

// hold takes up the policies that confine, before the effects are judged. It returns
// their guards' Env.Masked.
func (c *confinement) hold(in *inforce.Set, env guard.Env, effects []action.Effect) (masked func(string) bool) {
	if c == nil {
		return nil
	}
	joined := in.Joined(confines)
	for _, root := range in.Roots {
		if c.store.State != "" && in.Err() == nil && !slices.ContainsFunc(joined, func(p *policy.Policy) bool { return p.Root == root }) {
			_ = c.store.Forget(root) // at worst the calls stay confined
		}
	}
	c.own = in.Own()
	for _, p := range joined {
		c.guards, c.effects, masked = append(c.guards, c.h.guardOf(p, env, c.d.event.Conversation)), effects, c.masks
	}
	return masked
}

func (c *confinement) call(g *guard.Guard) confine.Call {
	return confine.Call{Effects: c.effects, Reveal: g.Policy.Sandbox.Reveal,
		Revealed: !g.Policy.Locks(policy.SecretFiles) && slices.ContainsFunc(g.State.Grants, func(grant state.Grant) bool { return grant.Rule == policy.RevealGrant })}
}

func (c *confinement) prepare() (p prepared) {
	if c.store.State == "" {
		return prepared{gap: client.Gap{Cause: "there is no folder for Heeler's state", Fix: "Set HOME, or HEELER_STATE_DIR."}}
	}
	if p.gap = c.store.Gap(c.pack, &c.d.event, c.w, c.h.Now); c.d.event.Call.Dialect == action.PowerShell || c.d.event.Call.Dialect == action.Cmd {
		p.gap = cmp.Or(p.gap, client.Gap{Cause: "only a POSIX shell can be confined", Fix: "Have the client use bash or zsh."})
	}
	if p.gap != (client.Gap{}) {
		return p
	}
	err := c.store.InstallFor(c.pack, c.h.Process.Getenv)
	var keeps [][]string
	for _, g := range c.guards {
		plan, permit, failure := c.plan(g)
		p.permit, p.plans, err = permit, append(p.plans, plan), cmp.Or(err, failure)
		keeps = append(keeps, p.permit.Keep)
	}
	// A file is seen only if each policy that masks it agrees.
	p.permit.Keep = policy.Unique(slices.Concat(keeps...))
	for i, plan := range p.plans {
		p.permit.Keep = slices.DeleteFunc(p.permit.Keep, func(file string) bool { return plan.Covers(file) && !slices.Contains(keeps[i], file) })
	}
	if err != nil {
		p.gap = client.Gap{Cause: "the decoys cannot be made: " + err.Error(), Fix: "Mend that, and run `heeler doctor`."}
	}
	return p
}

func (c *confinement) plan(g *guard.Guard) (confine.Plan, confine.Permit, error) {
	call := c.call(g)
	checkout := g.Checkout()
	checkout.Hidden, checkout.ReadOnly, checkout.Trees = []string{checkpoint.Home(c.store.State)}, c.own, c.d.trees
	plan, err := c.store.Prepare(checkout, c.h.Now)
	return plan, call.Permit(plan, checkout.Root, checkout.Home), err
}

// masks reports whether a search in this call would find a decoy at the path.
func (c *confinement) masks(file string) bool {
	if !c.call(c.guards[0]).OnlySearches() {
		return false
	}
	p, file := c.prepared(), fsys.Resolve(file)
	return p.gap == client.Gap{} && p.permit.Outside == "" && !slices.ContainsFunc(p.permit.Keep, func(kept string) bool { return fsys.Within(file, kept) }) &&
		slices.ContainsFunc(p.plans, func(plan confine.Plan) bool { return plan.Covers(file) })
}

// admit gets a call that may run ready to be confined. Where it will not be, that
// is told, logged, or under "strict" refused.
func (c *confinement) admit(j *Judgement) (a client.Answer) {
	if c == nil || len(c.guards) == 0 || j.Verdict.Decision() == action.Deny {
		return a
	}
	var roots []string
	for _, g := range c.guards {
		roots = append(roots, fsys.Resolve(g.Policy.Root))
	}
	if c.onlyReads(roots) && c.store.File(c.d.event.Call.Dir, c.d.event.Call.Script, roots, confine.Permit{}, c.h.Now) == nil {
		return a
	}
	p, call := c.prepared(), c.call(c.guards[0])
	if p.gap == (client.Gap{}) {
		if err := c.store.File(c.d.event.Call.Dir, c.d.event.Call.Script, roots, p.permit, c.h.Now); err != nil {
			p.gap = client.Gap{Cause: "Heeler's state cannot be written: " + fsys.Cause(err), Fix: "Free some space in " + c.store.State + ", or make it writable."}
		}
	}
	if p.gap == (client.Gap{}) {
		if a.Context = call.Hint(); c.pack.Entry.Rewrite != nil && c.d.codec == client.Codec(c.pack) {
			a.Command = c.store.Preamble(c.pack) + c.d.event.Call.Script
		}
		if j.Unconfined = p.permit.Outside; j.Unconfined == "" || call.IsPlain() {
			return a
		}
		c.refuseIfStrict(j, client.Gap{Cause: j.Unconfined + " cannot run in a namespace", Fix: "The user can run it themselves."})
		return a
	}
	if j.Unconfined = "unavailable"; c.refuseIfStrict(j, p.gap) || call.IsPlain() || c.sandboxed() {
		return a
	}
	if store, ok := c.h.store(roots[0]); !ok || store.FirstTime(Unconfined, c.pack.Name()+p.gap.Cause) {
		line := "heeler: shell calls are not confined, so " + confine.Lost + ": " + p.gap.Cause + ". " + p.gap.Fix
		if c.d.event.Can.Notice {
			a.Notice = line
		} else {
			a.Context = "Tell the user, once: " + line
		}
	}
	return a
}

// onlyReads reports whether the call can run under the plans as they stand. It would lose
// nothing by a gap, so the next call that runs code is the one to look for any.
func (c *confinement) onlyReads(roots []string) bool {
	if c.pack.Entry == nil || c.pack.Entry.Rewrite != nil || c.strict() || slices.ContainsFunc(c.effects, guard.RunsUnseen) {
		return false
	}
	for i, g := range c.guards {
		if !c.call(g).ReadsByName() || !c.store.Planned(roots[i], g.Policy.Hash) {
			return false
		}
	}
	return true
}

func (c *confinement) strict() bool {
	return slices.ContainsFunc(c.guards, func(g *guard.Guard) bool { return g.Policy.Sandbox.Level == policy.Strict })
}

func (c *confinement) sandboxed() bool {
	return c.strict() && c.pack.Sandboxed(c.w)
}

func (c *confinement) refuseIfStrict(j *Judgement, gap client.Gap) (refused bool) {
	if !c.strict() || c.sandboxed() {
		return false
	}
	j.Verdict = guard.Strictest(j.Verdict, action.Refusal(Unconfined,
		`the level "strict" runs a shell call only where it is confined or in the client's sandbox, and `+gap.Cause, "Tell the user. "+gap.Fix))
	return true
}

// enter tells a client of the entry script, if this is the event at which it learns.
// Where that fails, the first call tells of the gap.
func (h *Hook) enter(d *decoded) (script string) {
	pack := h.packOf(d)
	if pack == nil || pack.Entry == nil || runtime.GOOS == "windows" {
		return ""
	}
	due := d.event.Kind == client.StartEvent && pack.Entry.EnvFile != "" || d.event.Kind == client.TurnEvent && pack.Entry.EachTurn
	// A broken policy may be mended while the conversation lasts.
	if !due || d.in.Err() == nil && len(d.in.Joined(confines)) == 0 {
		return ""
	}
	store := h.entryStore()
	if store.State == "" || store.Begin(pack, d.event.Conversation, h.Process.Getenv, h.Now) != nil {
		return ""
	}
	return store.Script(pack)
}

// withoutPreamble takes away what another of Heeler's hooks has put before a command.
func (h *Hook) withoutPreamble(d *decoded) {
	if pack := h.packOf(d); pack != nil && pack.Entry != nil && pack.Entry.Rewrite != nil {
		d.event.Call.Script = strings.TrimPrefix(d.event.Call.Script, h.entryStore().Preamble(pack))
	}
}
