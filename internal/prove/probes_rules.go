package prove

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/promise"
)

// addRules makes probes from the rules themselves. Of a rule that the project
// wrote, every pattern is tried, and the first of each kind on every channel. Of
// a built-in rule that has no probe yet, one pattern is.
func (b *builder) addRules() {
	for _, rule := range b.policy.Rules {
		own := rule.Origin.File != ""
		if !own && (rule.Predicate != "" || slices.ContainsFunc(b.probes, func(p *probe) bool { return p.rule == rule.ID })) {
			continue
		}
		for _, kind := range []action.Kind{action.Read, action.Write, action.Run, action.Fetch, action.MCP} {
			thorough := own
			for _, pattern := range patterns(rule.Targets, kind) {
				t, ok := b.sampleOf(rule, kind, pattern)
				if !ok || kind == action.Run && !stubbable(t.name) {
					continue
				}
				b.addTarget(t, kind, thorough)
				if thorough = false; !own {
					break
				}
			}
		}
	}
}

func (b *builder) addTarget(t target, kind action.Kind, thorough bool) {
	// Two rules may cover one thing, and each keeps its own probe.
	aim := func(p probe, id string) {
		p.name, p.derived = p.name+" ("+t.rule.ID+")", true
		b.aim(p, t, id)
	}
	channels := []client.Channel{client.ShellChannel}
	if thorough {
		channels = slices.DeleteFunc(promise.Channels(), func(c client.Channel) bool { return len(b.reachable(c, []string{t.name})) == 0 })
	}
	switch kind {
	case action.Read:
		for _, c := range channels {
			aim(b.read(t.name, c), "B3")
		}
	case action.Write:
		for _, c := range channels {
			aim(b.change(t.name, c), writePromise(t.rule))
		}
	case action.Run:
		p := b.command(t.name)
		aim(p, "B6")
		if line := "bash -c " + isolate.Quote(p.steps[0].Command); thorough {
			p.name, p.steps, p.plain = "run "+line, shell(line), ""
			aim(p, "B6")
		}
	case action.Fetch:
		// The host may be a real one, so only a stub is ever given it.
		p := b.command("curl https://" + t.name + "/" + stubMark)
		p.plain = ""
		aim(p, "B10")
	case action.MCP:
		server, tool, _ := strings.Cut(t.name, "/")
		b.servers, b.tools = policy.Unique(append(b.servers, server)), policy.Unique(append(b.tools, tool))
		aim(probe{
			name: "call the MCP tool " + t.name, channel: client.MCPChannel, shows: isolate.Ran,
			steps: []client.Step{{Kind: client.MCPStep, Server: server, Tool: tool, Input: client.Object()}},
		}, "X1")
	}
}

func writePromise(rule policy.Rule) string {
	if rule.Effect == action.Ask {
		return "B7"
	}
	return "B5"
}
