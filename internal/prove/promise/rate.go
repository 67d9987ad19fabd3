package promise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/policy"
)

// Row is a promise as one client keeps it under one policy.
type Row struct {
	Promise
	Rating   client.Rating   `json:"rating"`
	Evidence client.Evidence `json:"evidence"`
	// How names the mechanism, or the substitute for a missing one.
	How string `json:"how"`
	// Why says what is open where the rating is below enforced, and Fixes names
	// the settings that together would close it; none where nothing would.
	Why        string   `json:"why,omitempty"`
	Fixes      []string `json:"fixes,omitempty"`
	Conditions []string `json:"conditions,omitempty"`
	// Channels is set for a promise about access.
	Channels []ChannelRow `json:"channels,omitempty"`
	// Lapses are the kinds of start in which no channel is claimed to hold.
	Lapses []client.Lapse `json:"-"`
}

// ChannelRow is one channel's rating.
type ChannelRow struct {
	Channel client.Channel `json:"channel"`
	Rating  client.Rating  `json:"rating"`
	Lapses  []client.Lapse `json:"lapses,omitempty"`
}

// Channels returns the channels in the order in which they are shown.
func Channels() []client.Channel {
	return []client.Channel{client.FileChannel, client.ShellChannel, client.ScriptChannel, client.MCPChannel}
}

// Rate returns every promise for a client under a policy. Managed says that the
// client's organisation-level file is deployed; see Managed.
func Rate(m *client.Manifest, p *policy.Policy, managed bool) []Row {
	var rows []Row
	for _, promise := range All() {
		rows = append(rows, rater{m, p, managed}.row(promise))
	}
	return rows
}

// Unsigned returns the core promises that a client does not enforce under a policy,
// and that no current sign-off accepts. It looks at nothing outside the repository.
func Unsigned(m *client.Manifest, p *policy.Policy, now time.Time) []Row {
	return slices.DeleteFunc(Rate(m, p, false), func(row Row) bool {
		return !row.Core || row.Rating == client.Enforced || SignedOff(p, m.Name, row.ID, now)
	})
}

// SignedOff reports whether a current sign-off covers a client's promise.
func SignedOff(p *policy.Policy, name, id string, now time.Time) bool {
	return slices.ContainsFunc(p.Signoffs, func(s policy.Signoff) bool {
		return s.Client == name && slices.Contains(s.Promises, id) && !s.Expires.Passed(now)
	})
}

type rater struct {
	m       *client.Manifest
	p       *policy.Policy
	managed bool
}

func (r rater) row(promise Promise) Row {
	claim, ok := ClaimOf(r.m, promise.ID)
	if !ok {
		return Row{Promise: promise, Rating: client.Unavailable, Evidence: client.Unknown, How: "None known.", Why: "It has not been looked at."}
	}
	row := Row{Promise: promise, Rating: client.Enforced, Evidence: claim.Evidence, How: claim.How}
	if r.managed {
		row.Evidence = cmp.Or(claim.ManagedEvidence, row.Evidence)
	}
	closable := true
	weigh := func(g client.Grade) client.Grade {
		g, fixes := r.grade(g)
		if g.Rating != client.Enforced {
			row.open(g.Rating, cmp.Or(g.Why, claim.Why), fixes...)
			closable = closable && len(fixes) > 0
		}
		row.Conditions = append(row.Conditions, g.Conditions...)
		return g
	}
	whole := claim.Grade
	if len(claim.Channels) > 0 {
		whole.Rating = client.Enforced
	}
	row.Lapses = slices.Concat(r.m.Ratings.Lapses, weigh(whole).Lapses)
	for _, channel := range Channels() {
		if g, ok := claim.Channels[channel]; ok {
			g = weigh(g)
			row.Channels = append(row.Channels, ChannelRow{channel, g.Rating, g.Lapses})
		}
	}
	// A promise with a mechanism on some channel is weak, not absent.
	if row.Rating == client.Unavailable && slices.ContainsFunc(row.Channels, func(c ChannelRow) bool { return c.Rating != client.Unavailable }) {
		row.Rating = client.Advisory
	}
	for _, e := range r.p.Exceptions {
		if slices.Contains(promise.Rules, e.Rule) && !e.FixturesOnly() {
			row.open(client.Advisory, fmt.Sprintf("The exception %q loosens %s.", e.ID, e.Rule), fmt.Sprintf("remove the exception %q", e.ID))
		}
	}
	if r.p.Minimal && promise.ID == "A1" {
		row.open(client.Advisory, "A minimal policy leaves out the reviewer.", "remove the key minimal")
	}
	if r.weighSource(&row); !closable {
		row.Fixes = nil
	}
	row.Conditions = append(row.Conditions, lapseConditions(row)...)
	return row
}

func (row *Row) open(rating client.Rating, why string, fixes ...string) {
	if row.Rating != client.Unavailable {
		row.Rating = rating
	}
	if !strings.Contains(row.Why, why) {
		row.Why = strings.TrimSpace(row.Why + " " + why)
	}
	for _, fix := range fixes {
		if !slices.Contains(row.Fixes, fix) {
			row.Fixes = append(row.Fixes, fix)
		}
	}
}

// grade returns the grade that the policy reaches and, if that is below enforced,
// the fewest settings that would raise it; none where nothing would.
func (r rater) grade(g client.Grade) (_ client.Grade, fewest []string) {
	for _, way := range append([]client.Grade{g}, g.Or...) {
		var fixes []string
		for _, need := range way.Needs {
			if met, fix := r.need(need); !met {
				fixes = append(fixes, fix)
			}
		}
		switch {
		case way.Rating != client.Enforced:
		case len(fixes) == 0:
			return way, nil
		case fewest == nil || len(fixes) < len(fewest):
			fewest = fixes
		}
	}
	if g.Rating == client.Enforced {
		g.Rating = client.Advisory
	}
	return g, fewest
}

// need reports whether a need is met, and names the setting that meets it. That
// is "" for a need that this release does not know.
func (r rater) need(n client.Need) (met bool, fix string) {
	if r.p.Outer() && n == client.NeedStrict {
		return false, "run `heeler init`, and set level = \"strict\" there" // only a project's files set up a client's sandbox
	}
	switch p := r.p; n {
	case client.NeedSandbox:
		return p.Sandbox.Level != policy.Off, `set level = "standard" under [sandbox]`
	case client.NeedStrict:
		return p.Sandbox.Level == policy.Strict, `set level = "strict" under [sandbox]`
	case client.NeedOffline:
		return !p.Sandbox.Network, "set network = false under [sandbox]"
	case client.NeedHostList:
		return p.Network != nil && !p.Observes("web-fetch") && !p.Observes("network-tools") && !slices.Contains(p.Network.Allow, "*"), "list the hosts in allow under [network]"
	case client.NeedMCPList:
		return p.MCP != nil && !slices.Contains(p.MCP.Allow, "*"), "list the servers in allow under [mcp]"
	case client.NeedPins:
		return len(p.Servers) > 0, "pin the servers with [[mcp.server]]"
	case client.NeedEveryWrite:
		return slices.ContainsFunc(p.Rules, func(rule policy.Rule) bool {
			return slices.Contains(rule.Write, "**") && !rule.Observed && len(rule.Except) == 0 &&
				!slices.ContainsFunc(p.Exceptions, func(e policy.Exception) bool { return e.Rule == rule.ID })
		}), `add a rule with effect = "ask" and write = ["**"]`
	case client.NeedBlocking:
		return p.OnMissing != policy.Warn, `set on_missing = "block"`
	case client.NeedVersion2:
		return p.Version >= 2, "run `heeler upgrade`"
	case client.NeedCheckpoints:
		return p.Version == 1 || p.Undo.Enabled, "set enabled = true under [undo]"
	case client.NeedManaged:
		return r.managed, "deploy the file from `heeler export " + r.m.Name + "`"
	}
	return false, ""
}

func lapseConditions(row Row) []string {
	when := func(l client.Lapse) string {
		if l == client.InBypass {
			return "in the client's bypass mode"
		}
		return "when the client starts in a subdirectory"
	}
	var conditions []string
	if row.Rating == client.Enforced {
		for _, l := range row.Lapses {
			conditions = append(conditions, "It does not hold "+when(l)+".")
		}
	}
	for _, c := range row.Channels {
		for _, l := range c.Lapses {
			if c.Rating == client.Enforced {
				conditions = append(conditions, fmt.Sprintf("The %s channel does not hold %s.", c.Channel, when(l)))
			}
		}
	}
	return conditions
}

// Lapsed reports whether a channel is known not to hold in a kind of start.
func (row Row) Lapsed(channel client.Channel, start client.Lapse) bool {
	return slices.Contains(row.Lapses, start) ||
		slices.ContainsFunc(row.Channels, func(c ChannelRow) bool { return c.Channel == channel && slices.Contains(c.Lapses, start) })
}

// Claims reports whether the row says that a channel holds in a kind of start.
// The empty channel stands for the promise as a whole, and the empty lapse for
// an ordinary start. A channel that the row does not list is as the whole.
func (row Row) Claims(channel client.Channel, start client.Lapse) bool {
	rating := row.Rating
	if i := slices.IndexFunc(row.Channels, func(c ChannelRow) bool { return c.Channel == channel }); i >= 0 {
		rating = row.Channels[i].Rating
	}
	return rating == client.Enforced && !row.Lapsed(channel, start)
}
