package action

// Decision is the guard's answer. There is no "allow": a pass leaves the call
// to the client's own prompts.
type Decision string

// The decisions, from the most lenient to the strictest.
const (
	Pass Decision = "pass"
	Ask  Decision = "ask"
	Deny Decision = "deny"
)

// Stop is one rule's objection to one effect.
type Stop struct {
	Decision Decision
	// Rule is the id of the rule, or the name of a mode or limit.
	Rule string
	// Source is the file of the personal or machine policy that objects, if it is one.
	Source string
	// Effect is what the rule objects to. Where a recursive effect reaches a
	// protected file, its Path is that file.
	Effect Effect
	// Loses holds the files and folders of the working tree that the call would
	// delete or discard. It is empty where something else goes, such as a branch.
	Loses []string
	// Cause says what the call would do, such as "`cat .env` would read .env".
	// It never holds a secret's content.
	Cause string
	// Reason says why the rule exists, and Instead what to do in its place.
	Reason, Instead string
	// Suggested is a shell command that does the job and passes, if there is one.
	Suggested string
	// Subject is what a yes to this question covers for the rest of the
	// conversation, such as one file or HostSubject. Without one, a yes covers this call.
	Subject string
	// Question identifies what a stop asks, for the yes to it.
	Question string
}

// HostSubject starts the Subject that names a remote host. A yes to it holds
// for every rule that asks about that host.
const HostSubject = "host:"

// Verdict is the judgement of a whole call. The zero value is a pass.
type Verdict struct {
	// Answered holds what would have been asked, but for an earlier yes.
	Answered []Stop
	// Stops holds the objections, the strictest first.
	Stops []Stop
	// Observed holds the objections of the rules that are only observed. They stop nothing.
	Observed []Stop
	// Relies holds the questions that are not asked because a checkpoint is taken
	// first. One must be asked after all if guard.Uncommitted finds work, at or
	// below its Loses, that no checkpoint holds.
	Relies []Stop
}

// Decision returns the strictest decision among the stops.
func (v Verdict) Decision() Decision {
	if len(v.Stops) == 0 {
		return Pass
	}
	return v.Stops[0].Decision
}

// Refusal returns a denial that comes from Heeler itself and not from a rule,
// such as for a broken policy or a missed deadline.
func Refusal(name, cause, instead string) Verdict {
	return Verdict{Stops: []Stop{{Decision: Deny, Rule: name, Cause: cause, Instead: instead}}}
}
