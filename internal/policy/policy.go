// Package policy loads, layers and validates .heeler/policy.toml. The built-in
// rules and the presets are compiled in as the same kind of value, so a loaded
// Policy is one flat list of rules and the exceptions to them.
package policy

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
)

// Where a governed repository keeps its policy, from its root.
const (
	Dir  = ".heeler"
	File = Dir + "/policy.toml"
)

// The built-in rules that other packages treat specially.
const (
	SecretFiles  = "secret-files"
	OwnFiles     = "own-files"
	ProjectRules = "project-rules"
)

// Format is the newest policy format that this release reads.
const Format = 2

// Policy is a project's policy with every layer beneath it folded in.
type Policy struct {
	// Root is the folder that holds .heeler, as the operating system spells it.
	Root string
	// Kind says whose it is. An outer one has its file as Source, and takes the grants
	// of GrantRoot where the user gives them in another folder than Root.
	Kind              Kind   `json:",omitempty"`
	Source, GrantRoot string `json:",omitempty"`
	// Hash identifies the text of the project's file and those it extends.
	Hash string
	// Extends holds the files layered underneath, as paths from Root. Agents
	// may change them no more than the policy itself.
	Extends []string

	// Version is the format of the project's own file.
	Version   int
	Requires  string
	Clients   []string
	Presets   []string
	OnMissing OnMissing
	Sandbox   Sandbox
	Project   Project
	ModePaths ModePaths `json:",omitzero"`
	Privacy   Privacy   `json:",omitzero"`
	Undo      Undo      `json:",omitzero"`
	Log       Log       `json:",omitzero"`
	// Network and MCP are nil where no layer has the table.
	Network, MCP *AllowList
	// Servers holds the pins. While there is none, any MCP server may start.
	Servers []Server `json:",omitempty"`
	// Install is the team's command for installing Heeler. It is shown, and never run.
	Install string `json:",omitempty"`
	// Minimal leaves out the built-in instructions, rules, skills and agents.
	Minimal bool `json:",omitempty"`
	// SkipSkills and SkipAgents name content that is left out.
	SkipSkills, SkipAgents []string

	// Observe says that every rule is only observed. Lock names the rules that no
	// later layer may lift.
	Observe bool     `json:",omitempty"`
	Lock    []string `json:",omitempty"`

	Rules      []Rule
	Exceptions []Exception
	Signoffs   []Signoff

	// Overruled lists settings that have no effect, because a layer beneath is
	// stricter.
	Overruled []*Error

	// docs holds the files, the lowest layer first.
	docs []*document
}

// OnMissing says what a hook does where the binary is not installed.
type OnMissing string

// The values of on_missing.
const (
	Block OnMissing = "block"
	Warn  OnMissing = "warn"
)

// Level says how much the client's sandbox is asked to hold.
type Level string

// The values of sandbox.level.
const (
	Off      Level = "off"
	Standard Level = "standard"
	Strict   Level = "strict"
)

// Sandbox is the [sandbox] table.
type Sandbox struct {
	Level    Level    `toml:"level"`
	Network  bool     `toml:"network"`
	Writable []string `toml:"writable"`
	// Reveal holds run patterns for the commands that see the real secret files.
	Reveal []string `toml:"reveal,omitempty" json:",omitempty"`
	// SandboxExec switches confinement on for macOS.
	SandboxExec bool `toml:"sandbox_exec,omitempty" json:",omitempty"`
}

// Opened divides Writable into paths from the project root, and those that start
// with "~/" or "/". A path below another is left out, since a script could swap
// it for a link.
func (s Sandbox) Opened() (inside, outside []string) {
	for _, written := range s.Writable {
		if p := plainPath(written); path.IsAbs(p) || strings.HasPrefix(p, "~/") {
			outside = append(outside, p)
		} else {
			inside = append(inside, p)
		}
	}
	return topmost(inside), topmost(outside)
}

func plainPath(written string) string { return path.Clean(strings.TrimSuffix(written, "/**")) }

func topmost(paths []string) []string {
	return slices.DeleteFunc(Unique(paths), func(p string) bool {
		return slices.ContainsFunc(paths, func(above string) bool { return strings.HasPrefix(p, above+"/") })
	})
}

// Project is the [project] table: facts that the agent is told.
type Project struct {
	Test            string `toml:"test"`
	Build           string `toml:"build"`
	Lint            string `toml:"lint"`
	SecurityContact string `toml:"security_contact"`
}

// AllowList is the [network] or the [mcp] table.
type AllowList struct {
	Allow []string `toml:"allow"`
}

// Entries returns a copy of the list, which is empty where there is no table.
func (l *AllowList) Entries() []string {
	if l == nil {
		return nil
	}
	return slices.Clone(l.Allow)
}

// Targets are the things that a rule covers or an exception is narrowed to.
// Write covers deletion too.
type Targets struct {
	Read  []string `toml:"read"`
	Write []string `toml:"write"`
	Run   []string `toml:"run"`
	Fetch []string `toml:"fetch"`
	MCP   []string `toml:"mcp"`
}

// Empty reports whether nothing is named.
func (t Targets) Empty() bool {
	return len(t.Read)+len(t.Write)+len(t.Run)+len(t.Fetch)+len(t.MCP) == 0
}

// Rule is a [[rule]].
type Rule struct {
	ID     string          `toml:"id"`
	Effect action.Decision `toml:"effect"`
	Targets
	// Except holds patterns of the same kind as the targets.
	Except  []string `toml:"except"`
	Reason  string   `toml:"reason"`
	Instead string   `toml:"instead"`
	// Locked rules take no exception.
	Locked bool `toml:"locked"`
	// Observe is the key as written, and Observed what holds: the rule is logged, and stops nothing.
	Observe  *bool `toml:"observe" json:"-"`
	Observed bool  `toml:"-" json:",omitempty"`
	// Part tells apart the policies in a Join. An exception lifts only the rules of its own.
	Part int `toml:"-" json:",omitempty"`

	// Core rules take an exception only with an approver and an expiry. Of the
	// files that users write, only an extended one holds core rules.
	Core bool `toml:"core"`
	// Predicate names logic in the guard, for what patterns cannot say. Only
	// built-in rules have one.
	Predicate string `toml:"predicate"`
	// Summary says in a few words what a built-in rule covers.
	Summary string `toml:"summary"`

	// Native says that a client's own permissions may carry the patterns although
	// there is a predicate.
	Native bool `toml:"-"`
	// OneYes says that a yes holds for the same file or host until the conversation ends.
	OneYes bool `toml:"-"`
	// Only is the one version in which a preset has this table, or 0 for all.
	Only int `toml:"-"`

	Origin Origin `toml:"-"`
}

// Origin says where a rule, exception or sign-off was written.
type Origin struct {
	// File is a path from the root. It is empty for built-in rules.
	File string
	// Index counts the tables of the same kind in File, from 0.
	Index int
}

// Allow is the effect of an exception that lifts its rule altogether.
const Allow = "allow"

// Exception is an [[exception]]: it loosens one rule, for all that the rule
// covers or only for its targets.
type Exception struct {
	ID   string `toml:"id"`
	Rule string `toml:"rule"`
	// Effect is "ask" or Allow.
	Effect string `toml:"effect"`
	Targets
	Reason     string `toml:"reason"`
	ApprovedBy string `toml:"approved_by"`
	Expires    Date   `toml:"expires"`

	Origin Origin `toml:"-"`
	// Part is as in a Rule.
	Part int `toml:"-" json:",omitempty"`
}

// Decision returns what the exception turns its rule into.
func (e Exception) Decision() action.Decision {
	if e.Effect == Allow {
		return action.Pass
	}
	return action.Ask
}

// FixturesOnly reports whether the exception is the one kind that needs no
// approver. It holds only for files that git tracks.
func (e Exception) FixturesOnly() bool {
	return e.Rule == SecretFiles && len(e.Read) > 0 && (e.ApprovedBy == "" || e.Expires.IsZero())
}

// Signoff is a [[signoff]]: it accepts core promises that a client does not
// fully enforce.
type Signoff struct {
	Client     string   `toml:"client"`
	Promises   []string `toml:"promises"`
	Reason     string   `toml:"reason"`
	ApprovedBy string   `toml:"approved_by"`
	Expires    Date     `toml:"expires"`

	Origin Origin `toml:"-"`
}

// Rule returns the rule with the id, or nil.
func (p *Policy) Rule(id string) *Rule {
	if i := slices.IndexFunc(p.Rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return &p.Rules[i]
	}
	return nil
}
