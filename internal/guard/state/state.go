// Package state keeps what a human has said about one checkout, and what the
// guard has decided there: grants, the working mode and the log. It all lives
// in the user's state directory, out of the repository and so out of reach of
// a commit. Time and environment are passed in.
//
// Damage only ever tightens: unreadable grants grant nothing, and an
// unreadable mode is the strictest one.
package state

import (
	"fmt"
	"time"
)

// MaxDuration is the longest that a grant or a mode lasts.
const MaxDuration = 8 * time.Hour

// PlansDir is the folder, from the project root, that Plan mode may write to.
const PlansDir = "plans"

// Mode limits what an agent may write, whatever the policy allows.
type Mode string

// The modes. The zero value is None.
const (
	None    Mode = ""
	Analyse Mode = "analyse"
	Plan    Mode = "plan"
	Change  Mode = "change"
	Tests   Mode = "tests"
	Docs    Mode = "docs"
)

// HasPaths reports whether the mode is one that opens a part of the project.
func (m Mode) HasPaths() bool { return m == Change || m == Tests || m == Docs }

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	switch name {
	case "none":
		return None, nil
	case "analyse", "analyze":
		return Analyse, nil
	case "plan", "change", "tests", "docs":
		return Mode(name), nil
	}
	return None, fmt.Errorf("unknown mode %q; choose analyse, plan, change, tests, docs or none", name)
}

// String returns the name that ParseMode reads.
func (m Mode) String() string {
	if m == None {
		return "none"
	}
	return string(m)
}

// MarshalText writes the mode's name.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the mode's name.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMode(string(text))
	return err
}

// Grant is a human's time-limited yes to one rule that asks.
type Grant struct {
	// ID names the grant for revoking. The store sets it.
	ID   string `json:"id"`
	Rule string `json:"rule"`
	// Paths and MCP narrow the grant, in the policy's pattern languages. With
	// neither, it covers all that the rule does.
	Paths []string `json:"paths,omitempty"`
	MCP   []string `json:"mcp,omitempty"`
	// Conversation, if set, is the only one in which the grant counts. Questions
	// narrow it to what certain stops asked.
	Conversation string    `json:"conversation,omitempty"`
	Questions    []string  `json:"questions,omitempty"`
	Created      time.Time `json:"created"`
	Expires      time.Time `json:"expires"`
}

// Snapshot is what is in force at one moment. The zero value is no mode and
// no grant.
type Snapshot struct {
	Mode Mode
	// ModePaths, if any, take the place of the mode's usual paths.
	ModePaths []string
	// ModeExpires is zero with no mode, and where ModeDamage is set.
	ModeExpires time.Time
	// Grants holds only those that have not expired, the oldest first.
	Grants []Grant
	// Answered reports whether the user has said yes to a stop's question. It is
	// nil outside a conversation.
	Answered func(question string) bool

	// ModeDamage says why the mode could not be read, and how to mend it. Mode
	// is then Analyse.
	ModeDamage error
	// GrantDamage says why the grants could not be read. There are then none.
	GrantDamage error
}
