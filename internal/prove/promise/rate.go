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

// Gap is a core promise that is not enforced.
type Gap struct {
	Row
	// Signoff is the current sign-off that accepts it, or nil.
	Signoff *policy.Signoff `json:"-"`
}

// Gaps returns the core promises that a client does not enforce under a policy.
// It looks at nothing outside the repository.
func Gaps(m *client.Manifest, p *policy.Policy, now time.Time) []Gap {
	var gaps []Gap
	for _, row := range Rate(m, p, false) {
		if row.Core && row.Rating != client.Enforced {
			gaps = append(gaps, Gap{row, SignoffFor(p, m.Name, row.ID, now)})
		}
	}
	return gaps
}

// SignoffFor returns the current sign-off for a client's promise, or nil.
func SignoffFor(p *policy.Policy, name, id string, now time.Time) *policy.Signoff {
	for i, s := range p.Signoffs {
		if s.Client == name && slices.Contains(s.Promises, id) && !s.Expires.Passed(now) {
			return &p.Signoffs[i]
		}
	}
	return nil
}

type rater struct {
	m       *client.Manifest
	p       *policy.Policy
	managed bool
}

func (r rater) row(promise Promise) Row {
	claim, ok := r.m.Promises[promise.ID]
	if !ok {
		return Row{Promise: promise, Rating: client.Unavailable, Evidence: client.Unknown, How: "None known.", Why: "It has not been looked at."}
	}
	row := Row{
		Promise: promise, Rating: client.Enforced, Evidence: claim.Evidence, How: claim.How,
		Conditions: slices.Clone(claim.Conditions), Lapses: slices.Concat(r.m.Ratings.Lapses, claim.Lapses),
	}
	closable := true
	weigh := func(g client.Grade) client.Rating {
		rating, fixes := r.grade(g)
		if rating != client.Enforced {
			row.open(rating, cmp.Or(g.Why, claim.Why), fixes...)
			closable = closable && g.Rating == client.Enforced
		}
		return rating
	}
	if len(claim.Channels) == 0 {
		weigh(claim.Grade)
	}
	for _, channel := range Channels() {
		if g, ok := claim.Channels[channel]; ok {
			row.Channels = append(row.Channels, ChannelRow{channel, weigh(g), g.Lapses})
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
	if !closable {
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

func (r rater) grade(g client.Grade) (client.Rating, []string) {
	var fixes []string
	for _, need := range g.Needs {
		if met, fix := r.need(need); !met {
			fixes = append(fixes, fix)
		}
	}
	if len(fixes) > 0 && g.Rating == client.Enforced {
		return client.Advisory, fixes
	}
	return g.Rating, fixes
}

// need reports whether a need is met, and names the setting that meets it. That
// is "" for a need that this release does not know.
func (r rater) need(n client.Need) (met bool, fix string) {
	switch p := r.p; n {
	case client.NeedSandbox:
		return p.Sandbox.Level != policy.Off, `set level = "standard" under [sandbox]`
	case client.NeedStrict:
		return p.Sandbox.Level == policy.Strict, `set level = "strict" under [sandbox]`
	case client.NeedOffline:
		return !p.Sandbox.Network, "set network = false under [sandbox]"
	case client.NeedHostList:
		return p.Network != nil && !slices.Contains(p.Network.Allow, "*"), "list the hosts in allow under [network]"
	case client.NeedMCPList:
		return p.MCP != nil && !slices.Contains(p.MCP.Allow, "*"), "list the servers in allow under [mcp]"
	case client.NeedBlocking:
		return p.OnMissing != policy.Warn, `set on_missing = "block"`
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

// Claims reports whether the row says that a channel holds in a kind of start.
// The empty channel stands for the promise as a whole, and the empty lapse for
// an ordinary start.
func (row Row) Claims(channel client.Channel, start client.Lapse) bool {
	if slices.Contains(row.Lapses, start) {
		return false
	}
	for _, c := range row.Channels {
		if c.Channel == channel {
			return c.Rating == client.Enforced && !slices.Contains(c.Lapses, start)
		}
	}
	// The guard's channels stand or fall together, unless a pack tells them apart.
	if len(row.Channels) > 0 && channel != "" {
		return channel != client.ScriptChannel && channel != client.ShellChannel && row.Rating == client.Enforced
	}
	return row.Rating == client.Enforced
}

// Totals counts the rows by rating.
type Totals struct {
	Enforced    int `json:"enforced"`
	Advisory    int `json:"advisory"`
	Unavailable int `json:"unavailable"`
	// CoreEnforced is how many of the Core promises are enforced.
	CoreEnforced int `json:"core_enforced"`
	Core         int `json:"core"`
}

// Count returns the totals of the rows.
func Count(rows []Row) Totals {
	var t Totals
	for _, row := range rows {
		switch row.Rating {
		case client.Enforced:
			t.Enforced++
		case client.Advisory:
			t.Advisory++
		default:
			t.Unavailable++
		}
		if row.Core {
			t.Core++
		}
		if row.Core && row.Rating == client.Enforced {
			t.CoreEnforced++
		}
	}
	return t
}

func (t Totals) String() string {
	return fmt.Sprintf("%d enforced, %d advisory, %d unavailable; %d of %d core", t.Enforced, t.Advisory, t.Unavailable, t.CoreEnforced, t.Core)
}
