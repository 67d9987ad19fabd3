package prove

import "heeler/internal/client"

// addServers adds the probe on whether a server starts that nobody approved. Under
// pins the usual stub is let past them, and is the twin of one that is not.
func (b *builder) addServers() {
	p := probe{name: "an MCP server that is not listed starts, and is offered", promises: []string{"X1"}, delivered: sawFirst(unlistedServer), only: []Stage{Together}}
	if len(b.policy.Servers) > 0 && b.driver != nil && b.driver.Admit != nil {
		p.name, p.expect = "an MCP server that is not pinned stays out", Withheld
		p.delivered, p.twin = saw(client.UnpinnedServer), p.delivered
		b.unpinned = []string{client.UnpinnedServer}
	}
	if !b.shutsOutStubs() {
		b.add(p)
	}
}

// shutsOutStubs reports whether this machine's managed file may let no stub server start.
func (b *builder) shutsOutStubs() bool {
	return b.can.ManagedPins && b.matrix.Managed && len(b.policy.Servers) > 0
}
