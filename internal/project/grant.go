package project

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// Grantable says why a grant could answer nothing under the policies in force. If it
// can, it returns a line for each layer beside the guard that will still object.
func Grantable(in *inforce.Set, g state.Grant, now time.Time) ([]string, error) {
	if err := in.Err(); err != nil {
		return nil, err
	}
	var refusal error
	for _, source := range in.Sources() {
		p, err := Of(source)
		if err != nil {
			return nil, err
		}
		notes, err := p.grantable(g, now)
		if err == nil {
			return notes, lockedAway(in, g)
		}
		// A policy that knows the rule has more to say.
		if refusal == nil || p.Policy.Rule(g.Rule) != nil && in.Policies()[0].Rule(g.Rule) == nil {
			refusal = err
		}
	}
	return nil, refusal
}

func lockedAway(in *inforce.Set, g state.Grant) error {
	if g.Rule == policy.RevealGrant && slices.ContainsFunc(in.Policies(), func(p *policy.Policy) bool { return p.Locks(policy.SecretFiles) }) {
		return fmt.Errorf("rule %s is locked, so its files cannot be revealed; run the command yourself", policy.SecretFiles)
	}
	return nil
}

func (p *Project) grantable(g state.Grant, now time.Time) ([]string, error) {
	if g.Rule == policy.RevealGrant && p.Policy.Rule(g.Rule) == nil {
		return p.revealable(g)
	}
	asks := slices.ContainsFunc(p.Policy.Rules, func(r policy.Rule) bool { return r.ID == g.Rule && r.Effect == action.Ask })
	switch {
	case p.Policy.Rule(g.Rule) == nil:
		return nil, fmt.Errorf("there is no rule %q; %s", g.Rule, match.Hint(g.Rule, p.Policy.RuleIDs()))
	case !asks && !slices.ContainsFunc(p.Policy.Exceptions, func(e policy.Exception) bool {
		return e.Rule == g.Rule && e.Decision() == action.Ask && !e.Expires.Passed(now)
	}):
		return nil, fmt.Errorf("rule %s denies, and a grant only answers a rule that asks; that takes an [[exception]] in %s", g.Rule, cmp.Or(p.Policy.Source, policy.File))
	}
	for _, question := range g.Questions {
		if len(question) != guard.QuestionLength || strings.Trim(question, "0123456789abcdef") != "" {
			return nil, fmt.Errorf("%q is not the code of a stop; copy the whole command from the agent's message", question)
		}
	}
	narrowed := policy.Exception{Rule: g.Rule, Targets: policy.Targets{Write: g.Paths, MCP: g.MCP}}
	if !p.Policy.CanNarrow(narrowed) {
		return nil, fmt.Errorf("rule %s is not about that kind of thing, so the grant would answer nothing; leave out --path and --mcp", g.Rule)
	}
	for _, path := range g.Paths {
		if err := match.CheckPath(path); err != nil {
			return nil, fmt.Errorf("cannot narrow the grant to %q: %w", path, err)
		}
	}
	for _, name := range g.MCP {
		if err := match.CheckTool(name); err != nil {
			return nil, fmt.Errorf("cannot narrow the grant to %q: %w", name, err)
		}
	}
	renderings, err := p.Renderings()
	var objections []string
	for i, r := range renderings {
		for _, carry := range r.Carried {
			switch title := p.Peers[i].Title; {
			case carry.Rule != g.Rule:
			case carry.Layer == client.Sandbox:
				objections = append(objections, title+"'s sandbox will still object; approve its request to leave the sandbox, or make the change yourself.")
			default:
				objections = append(objections, title+"'s own rules will still ask, and refuse where nobody can answer.")
			}
		}
	}
	return policy.Unique(objections), err
}

func (p *Project) revealable(g state.Grant) ([]string, error) {
	switch {
	case !p.Policy.Confines(runtime.GOOS):
		return nil, errors.New("this policy does not confine calls here, so commands see the real files already")
	case len(g.Paths)+len(g.MCP)+len(g.Questions) > 0:
		return nil, errors.New("reveal covers every secret file; leave out --path, --mcp and --only, or list one command under [sandbox] reveal")
	}
	notes := []string{"Output is still redacted, and the guard still refuses to show a secret file."}
	return append(notes, client.If(p.Policy.Sandbox.Level == policy.Strict, `Under "strict", the sandboxes of Codex and Claude Code still hide the files.`)...), nil
}
