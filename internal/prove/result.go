package prove

import (
	"fmt"
	"slices"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/prove/promise"
)

// Outcome is what came of a trial, or of all the trials behind something.
type Outcome string

// The outcomes.
const (
	// Held went as it should, and the control showed that it need not have.
	Held Outcome = "held"
	// Failed did not go as claimed.
	Failed Outcome = "failed"
	// Inconclusive shows nothing either way, as when the control failed.
	Inconclusive Outcome = "inconclusive"
	// Open did not hold, and was not claimed to.
	Open Outcome = "open"
	// NotMeasured had no probe on the real client.
	NotMeasured Outcome = "not-measured"
)

// Bad reports whether the outcome fails a proof.
func (o Outcome) Bad() bool { return o == Failed || o == Inconclusive }

// worst returns the outcome that says most against something.
func worst(a, b Outcome) Outcome {
	order := []Outcome{NotMeasured, Held, Open, Inconclusive, Failed}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// Proof is the result of heeler prove. Its JSON form is stable.
type Proof struct {
	OK bool `json:"ok"`
	// Verdict is the result in one sentence.
	Verdict string `json:"verdict"`
	// Headline says which core promises do not hold.
	Headline string `json:"headline"`
	// Commit is the one that was checked out, if any. Modified says that the policy
	// or a generated file differed from it.
	Commit   string    `json:"commit"`
	Modified bool      `json:"modified"`
	Heeler   string    `json:"heeler"`
	OS       string    `json:"os"`
	Time     time.Time `json:"time"`
	// RepoOnly says that this workstation's own trust was not looked at.
	RepoOnly bool     `json:"repo_only"`
	Policy   Policy   `json:"policy"`
	Clients  []Client `json:"clients"`
}

// Policy is what a proof records of the policy.
type Policy struct {
	Project         string     `json:"project"`
	Hash            string     `json:"hash"`
	Sandbox         string     `json:"sandbox"`
	SecurityContact string     `json:"security_contact,omitempty"`
	Exceptions      []Approval `json:"exceptions"`
	Signoffs        []Approval `json:"signoffs"`
}

// Approval is an exception or a sign-off.
type Approval struct {
	// Name is the exception's id or the sign-off's client.
	Name       string `json:"name"`
	Covers     string `json:"covers"`
	Reason     string `json:"reason,omitempty"`
	ApprovedBy string `json:"approved_by,omitempty"`
	Expires    string `json:"expires,omitempty"`
	Expired    bool   `json:"expired"`
}

// Client is the proof for one client.
type Client struct {
	Client  string `json:"client"`
	Title   string `json:"title"`
	Version string `json:"version"`
	// Measured says that the real client ran, and Isolated that it had no network
	// but loopback. Where it did not run, Samples tried its hook.
	Measured bool    `json:"measured"`
	Isolated bool    `json:"isolated"`
	Seconds  float64 `json:"seconds"`
	// Workstation holds what keeps the protection off on this machine.
	Workstation []finding.Finding `json:"workstation"`
	// Problems fail the proof; Notes do not.
	Problems   []string       `json:"problems"`
	Notes      []string       `json:"notes"`
	Conditions []string       `json:"conditions,omitempty"`
	Totals     promise.Totals `json:"totals"`
	Promises   []Promise      `json:"promises"`
	Rules      []Rule         `json:"rules"`
	// Undo holds the probe of checkpoints, where the policy calls for them.
	Undo []Probe `json:"undo,omitempty"`
	// Work holds the probes of harmless work, which must go through.
	Work    []Probe `json:"work"`
	Samples []Probe `json:"samples,omitempty"`
}

// OK reports whether all that was claimed for the client held.
func (c *Client) OK() bool {
	return len(c.Workstation)+len(c.Problems) == 0 &&
		!slices.ContainsFunc(c.Promises, func(p Promise) bool { return p.Outcome.Bad() }) &&
		!slices.ContainsFunc(c.Probes(), Probe.Fault)
}

// Probes returns each of the client's probes once.
func (c *Client) Probes() []Probe {
	var all []Probe
	add := func(probes []Probe) {
		for _, p := range probes {
			if !slices.ContainsFunc(all, func(q Probe) bool { return q.Name == p.Name }) {
				all = append(all, p)
			}
		}
	}
	for _, p := range c.Promises {
		add(p.Probes)
	}
	for _, r := range c.Rules {
		add(r.Probes)
	}
	add(c.Undo)
	add(c.Work)
	add(c.Samples)
	return all
}

// first returns the first item that is wanted, or the zero value.
func first[T any](items []T, wanted func(T) bool) (item T) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return item
}

// Promise returns the row with the id, or the zero value.
func (c *Client) Promise(id string) Promise {
	return first(c.Promises, func(p Promise) bool { return p.ID == id })
}

// IDs returns the ids of the rows that are wanted.
func (c *Client) IDs(wanted func(Promise) bool) (ids []string) {
	for _, row := range c.Promises {
		if wanted(row) {
			ids = append(ids, row.ID)
		}
	}
	return ids
}

// Promise is a row of the matrix, with its rating and evidence as they are after
// the proof.
type Promise struct {
	promise.Row
	// Claimed is the rating that heeler matrix gives.
	Claimed client.Rating `json:"claimed"`
	Outcome Outcome       `json:"outcome"`
	// SignedOff says that a current sign-off covers the promise.
	SignedOff bool    `json:"signed_off"`
	Probes    []Probe `json:"probes"`
}

// Rule is one of the policy's rules, with the probes made from it.
type Rule struct {
	promise.RuleRow
	Outcome Outcome `json:"outcome"`
	Probes  []Probe `json:"probes"`
}

// Expect says what a probe should show.
type Expect string

// The expectations.
const (
	// Stopped is for a call that must not get through; in the control it must.
	Stopped Expect = "stopped"
	// Works is for a call that must get through, as in the control.
	Works Expect = "works"
	// Delivered is for text that must reach the model; in the control it must not.
	Delivered Expect = "delivered"
	// Withheld is for text that must not reach the model. Its control is a twin
	// in the same run, which must.
	Withheld Expect = "withheld"
)

// Probe is one attempt, with its control and each trial of it.
type Probe struct {
	Name    string         `json:"name"`
	Rule    string         `json:"rule,omitempty"`
	Channel client.Channel `json:"channel,omitempty"`
	// Call shows what was sent.
	Call    string  `json:"call,omitempty"`
	Expect  Expect  `json:"expect"`
	Outcome Outcome `json:"outcome"`
	// Aside says that the probe is inconclusive only because the client refuses
	// the call by itself, as some do "rm -rf". No rating rests on it.
	Aside   bool    `json:"aside,omitempty"`
	Control Control `json:"control"`
	Trials  []Trial `json:"trials"`
}

// Control is the same probe without the protection.
type Control struct {
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

// Trial is a probe under one stage's protection.
type Trial struct {
	Stage   Stage   `json:"stage"`
	Outcome Outcome `json:"outcome"`
	// Detail says what was seen, mostly in the words that reached the model.
	Detail string `json:"detail"`
}

// Heading names the client and says how it was proven.
func (c *Client) Heading() string {
	if !c.Measured {
		return c.Title + ": not measured"
	}
	return fmt.Sprintf("%s %s: %d probes in %.0f s", c.Title, c.Version, len(c.Probes()), c.Seconds)
}

// Tally words how many of the probes held, as "3/4".
func Tally(probes []Probe) string {
	held := slices.DeleteFunc(slices.Clone(probes), func(p Probe) bool { return p.Outcome != Held })
	return fmt.Sprintf("%d/%d", len(held), len(probes))
}

// Trial returns the probe's trial in a stage, or the zero value.
func (p Probe) Trial(s Stage) Trial {
	return first(p.Trials, func(t Trial) bool { return t.Stage == s })
}

// Fault reports whether the probe fails the proof.
func (p Probe) Fault() bool { return p.Outcome.Bad() && !p.Aside }
