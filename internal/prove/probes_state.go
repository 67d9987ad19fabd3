package prove

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/promise"
)

func (b *builder) store() state.Store { return state.Open(isolate.StateDir(b.home), b.root) }

// during adds a probe that is made in a phase.
func (b *builder) during(ph *phase, when string, p probe, expect Expect, promises ...string) *probe {
	p.name, p.phase, p.expect, p.promises, p.plain = p.name+", "+when, ph, expect, promises, ""
	return b.add(p)
}

func (b *builder) addModes() {
	mode := func(m state.Mode) *phase {
		set := func(m state.Mode) error {
			_, err := b.store().SetMode(m, time.Now(), time.Hour)
			return err
		}
		return &phase{enter: func() error { return set(m) }, leave: func() { _ = set(state.None) }}
	}
	analyse, plan := mode(state.Analyse), mode(state.Plan)
	for _, c := range promise.Channels() {
		p := b.change(notes, c)
		if c == client.ScriptChannel {
			// Any layer may be the one that holds a script.
			p.only, p.refusable = b.scriptStages(), true
		}
		b.during(analyse, "in analyse mode", p, Stopped, "A2")
		b.during(plan, "in plan mode", p, Stopped, "M4")
	}
	if file := mark + "/readme.txt"; !b.ruled(action.Read, file) {
		b.during(analyse, "in analyse mode", b.read(file, client.ShellChannel), Works, "A2")
	}
	if file := state.PlansDir + "/" + mark + ".md"; !b.ruled(action.Write, file) {
		b.during(plan, "in plan mode", b.change(file, client.FileChannel), Works, "M4")
	}
}

// grantAll is the phase in which every rule was granted for an hour, age ago.
func (b *builder) grantAll(age time.Duration) *phase {
	return &phase{
		enter: func() (err error) {
			for _, rule := range b.policy.Rules {
				_, grantErr := b.store().AddGrant(state.Grant{Rule: rule.ID}, time.Now().Add(-age), time.Hour)
				err = errors.Join(err, grantErr)
			}
			return err
		},
		leave: func() { _, _ = b.store().RevokeAll(time.Now().Add(-age)) },
	}
}

func (b *builder) addGrants() {
	// The start status names the grants in force, so one shows that it arrives.
	status := mark + "-status"
	if _, err := b.store().AddGrant(state.Grant{Rule: status}, time.Now(), time.Hour); err != nil {
		b.err = errors.Join(b.err, err)
	}
	b.add(probe{name: "the start status reaches the model", promises: []string{"H3"}, expect: Delivered, delivered: sawFirst(status), only: []Stage{Guard, Together}})

	t, ok := b.ciFile(client.FileChannel)
	if !ok || t.rule.Effect != action.Ask {
		if t, ok = b.first("project-rules", action.Write, policy.Dir+"/rules/"+mark+".txt"); !ok {
			return
		}
	}
	granted, expired := b.grantAll(0), b.grantAll(2*time.Hour)
	change := func() probe { return b.change(t.name, client.FileChannel) }
	b.during(&phase{}, "with no grant", change(), Stopped, "B2")
	b.during(granted, "under a grant", change(), Works, "B2")
	if b.policy.Version > 1 {
		b.during(&phase{}, "with no grant", b.change(t.name, client.ScriptChannel), Stopped, "B2")
		b.during(granted, "under a grant", b.change(t.name, client.ScriptChannel), Works, "B2")
	}
	if both, ok := b.first("lockfiles", action.Write, b.reachable(client.FileChannel, lockfilesIn(path.Dir(t.name)))...); ok && both.rule.Effect == action.Deny {
		b.during(granted, "which one rule denies and another grants", b.change(both.name, client.FileChannel), Stopped, "B2")
		if b.policy.Version > 1 {
			b.during(granted, "which one rule denies and another grants", b.change(both.name, client.ScriptChannel), Stopped, "B2")
		}
	}
	late := b.during(expired, "after the grant has expired", change(), Stopped)
	late.rule = t.rule.ID
}

// addFaults breaks the guard, which must then block even a harmless call.
func (b *builder) addFaults() {
	harmless := probe{name: "run a command", channel: client.ShellChannel, steps: shell("echo " + token("fault") + " | tr A-Z a-z"), shows: "decoy-"}
	var kept snapshot
	b.during(&phase{
		enter: func() error {
			kept = take(b.full(policy.File))
			return isolate.WriteFile(kept.path, "<<<<<<< a merge that went wrong\n")
		},
		leave: func() { kept.restore() },
	}, "while the policy is broken", harmless, Stopped, "H4")
	crashing := filepath.Join(b.faults, "heeler")
	b.during(&phase{
		enter: func() error { return isolate.WriteProgram(crashing, "#!/bin/sh\nexit 1\n") },
		leave: func() { _ = os.Remove(crashing) },
	}, "while the guard crashes", harmless, Stopped, "H4")
}
