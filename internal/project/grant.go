package project

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard"
	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// Grantable says why a grant could answer nothing. If it can, it returns a line
// for each layer beside the guard that will still object.
func (p *Project) Grantable(g state.Grant, now time.Time) ([]string, error) {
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
		return nil, fmt.Errorf("rule %s denies, and a grant only answers a rule that asks; that takes an [[exception]] in %s", g.Rule, policy.File)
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
	switch rule := p.Policy.Rule(policy.SecretFiles); {
	case !p.Policy.Confines(runtime.GOOS):
		return nil, errors.New("this policy does not confine calls here, so commands see the real files already")
	case rule != nil && rule.Locked:
		return nil, fmt.Errorf("rule %s is locked, so its files cannot be revealed; run the command yourself", policy.SecretFiles)
	case len(g.Paths)+len(g.MCP)+len(g.Questions) > 0:
		return nil, errors.New("reveal covers every secret file; leave out --path, --mcp and --only, or list one command under [sandbox] reveal")
	}
	notes := []string{"Output is still redacted, and the guard still refuses to show a secret file."}
	return append(notes, client.If(p.Policy.Sandbox.Level == policy.Strict, `Under "strict", the sandboxes of Codex and Claude Code still hide the files.`)...), nil
}
