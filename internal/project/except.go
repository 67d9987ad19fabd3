package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// Excepting is the plan that lets a stopped call through from now on.
type Excepting struct {
	// Source is the policy that gets the exceptions.
	Source     inforce.Source
	Exceptions []policy.Exception
	// NeedApproval names the rules that take an exception only with an approver and an expiry.
	NeedApproval []string

	text []byte
}

// Objector returns the policy whose rule made an objection, or nil if it was no rule's,
// or the rule has gone.
func Objector(in *inforce.Set, o state.Objection) *policy.Policy {
	for _, s := range in.Sources() {
		if s.Policy != nil && s.Policy.Rule(o.Rule) != nil && (s.File == o.Source || o.Source == "" && s.Kind == policy.Repository) {
			return s.Policy
		}
	}
	return nil
}

// Except plans the narrowest exceptions, one for each rule, under which a stop falls.
// With ask, a denial becomes a question instead.
func Except(in *inforce.Set, stop *state.Stop, ask bool, now time.Time) (x *Excepting, err error) {
	if err := in.Err(); err != nil {
		return nil, err
	}
	x = new(Excepting)
	if x.Source, err = excepter(in, stop); err != nil {
		return nil, err
	}
	if x.text, err = fsys.Read(x.Source.File, policy.MaxSize); err != nil {
		return nil, fmt.Errorf("cannot read %s: %s; restore it first", x.Source.File, fsys.Cause(err))
	}
	effect := policy.Allow
	if ask {
		effect = string(action.Ask)
	}
	for _, o := range stop.Objections {
		if ask && o.Verdict == action.Ask {
			continue
		}
		if err := x.cover(o, in.Home, effect); err != nil {
			return nil, err
		}
	}
	if len(x.Exceptions) == 0 {
		return nil, errors.New("the call is only asked about already; leave out --ask")
	}
	if x.Exceptions = slices.DeleteFunc(x.Exceptions, func(e policy.Exception) bool { return x.written(e, now) }); len(x.Exceptions) == 0 {
		return x, nil
	}
	return x, x.vet(in, now)
}

// excepter returns the latest policy that has all the rules, and is this user's to change.
func excepter(in *inforce.Set, stop *state.Stop) (inforce.Source, error) {
	for _, o := range stop.Objections {
		if !slices.ContainsFunc(in.Policies(), func(p *policy.Policy) bool { return p.Rule(o.Rule) != nil }) {
			return inforce.Source{}, fmt.Errorf("%s is no rule of the policy, so it takes no exception", o.Rule)
		}
		for _, p := range in.Policies() {
			if rule := p.Rule(o.Rule); rule != nil && (rule.Locked || p.Locks(o.Rule) && (p.Kind == policy.Machine || p != in.Policies()[0])) {
				return inforce.Source{}, fmt.Errorf("rule %s is locked (%s), so it takes no exception; ask its owner", o.Rule, p.Whence(o.Rule))
			}
		}
	}
	for _, s := range in.Sources() {
		if s.Kind != policy.Machine && !slices.ContainsFunc(stop.Objections, func(o state.Objection) bool { return s.Policy.Rule(o.Rule) == nil }) {
			return s, nil
		}
	}
	return inforce.Source{}, errors.New("no policy of yours has every rule that objects; ask the owner of each for an [[exception]]")
}

// cover adds an objection's targets to the exception for its rule.
func (x *Excepting) cover(o state.Objection, home, effect string) error {
	i := slices.IndexFunc(x.Exceptions, func(e policy.Exception) bool { return e.Rule == o.Rule })
	if i < 0 {
		i, x.Exceptions = len(x.Exceptions), append(x.Exceptions, policy.Exception{ID: x.freeID(o.Rule), Rule: o.Rule, Effect: effect})
	}
	e, covered := &x.Exceptions[i], false
	lists := map[action.Kind]*[]string{action.Read: &e.Read, action.Write: &e.Write, action.Delete: &e.Write, action.Run: &e.Run, action.Fetch: &e.Fetch, action.MCP: &e.MCP}
	for _, t := range o.Targets {
		list, pattern := lists[t.Kind], t.Text
		if list == &e.Read || list == &e.Write {
			pattern = patternFor(t.Text, x.Source.Root, home)
		}
		if list != nil && pattern != "" {
			*list, covered = policy.Unique(append(*list, pattern)), true
		}
	}
	switch {
	case covered:
		return nil
	case o.Cause == "":
		return errors.New("policy version 1 keeps nothing of a stopped call; run `heeler upgrade`, or write the [[exception]] yourself")
	}
	return fmt.Errorf("no pattern names just what %s stopped, so only an exception for the whole rule would let it through; make this call yourself", o.Rule)
}

// patternFor returns the pattern for one file, or "" outside the project and the home folder.
func patternFor(file, root, home string) string {
	for _, base := range [][2]string{{root, ""}, {fsys.Resolve(home), "~"}} {
		if rel, err := filepath.Rel(base[0], filepath.FromSlash(file)); err == nil && filepath.IsLocal(rel) && (home != "" || base[1] == "") {
			// A folder that holds the project would cover all of it.
			if client.Within(filepath.FromSlash(file), root) {
				return ""
			}
			return base[1] + Pattern(filepath.ToSlash(rel))
		}
	}
	return ""
}

func (x *Excepting) freeID(rule string) string {
	for n := 1; ; n++ {
		if id := fmt.Sprint(rule, "-", n); !slices.ContainsFunc(x.Source.Policy.Exceptions, func(e policy.Exception) bool { return e.ID == id }) {
			return id
		}
	}
}

// written reports whether the policy has this very exception, and it still holds.
func (x *Excepting) written(e policy.Exception, now time.Time) bool {
	return slices.ContainsFunc(x.Source.Policy.Exceptions, func(other policy.Exception) bool {
		same := policy.Exception{ID: e.ID, Rule: other.Rule, Effect: other.Effect, Targets: other.Targets}
		return same.Table() == e.Table() && !other.Expires.Passed(now) && (!other.FixturesOnly() || x.tracked(other))
	})
}

// vet asks the policy's own checks whether each exception loads, and whether it does so
// without an approval.
func (x *Excepting) vet(in *inforce.Set, now time.Time) error {
	if text := fsys.Normalize(x.text); bytes.Contains(x.text, []byte{0}) || !bytes.Contains(x.text, []byte("\n")) && bytes.Contains(text, []byte("\n")) {
		return fmt.Errorf("cannot add to %s; save it as UTF-8, with LF or CRLF line endings", x.Source.File)
	}
	for _, e := range x.Exceptions {
		_, bare := x.parse(e)
		core := slices.ContainsFunc(in.Policies(), func(p *policy.Policy) bool {
			return p != x.Source.Policy && p.Rule(e.Rule) != nil && (p.Rule(e.Rule).Core || p.Kind == policy.Machine)
		})
		if bare != nil || e.FixturesOnly() && !x.tracked(e) || core && !e.FixturesOnly() {
			x.NeedApproval = append(x.NeedApproval, e.Rule)
		}
		e.ApprovedBy, e.Expires = "somebody", policy.DateOf(now)
		if _, err := x.parse(e); err != nil {
			return fmt.Errorf("the policy takes no exception for this call: %s", policy.Errors(err)[0].Message)
		}
	}
	return nil
}

func (x *Excepting) tracked(e policy.Exception) bool {
	files := git.Open(x.Source.Root).Tracked()
	return !slices.ContainsFunc(e.Read, func(pattern string) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return Pattern(file) == pattern })
	})
}

func (x *Excepting) parse(exceptions ...policy.Exception) (*policy.Policy, error) {
	text := policy.AddExceptions(x.text, exceptions...)
	if x.Source.Kind == policy.Repository {
		return policy.Parse(x.Source.Root, text)
	}
	return policy.ParseOuter(x.Source.Kind, x.Source.File, x.Source.Root, text)
}

// Sign gives each exception its reason, approver and last day, and returns the policy
// as it will be.
func (x *Excepting) Sign(reason, approver string, expires policy.Date) (*policy.Policy, error) {
	for i := range x.Exceptions {
		e := &x.Exceptions[i]
		e.Reason, e.ApprovedBy, e.Expires = strings.ToValidUTF8(reason, "?"), strings.ToValidUTF8(approver, "?"), expires
	}
	return x.parse(x.Exceptions...)
}

// Write adds the exceptions to the policy. A repository's sync is the caller's to apply.
func (x *Excepting) Write() error {
	if now, _ := fsys.Read(x.Source.File, policy.MaxSize); !bytes.Equal(now, x.text) {
		return fmt.Errorf("%s has changed meanwhile, so nothing was written; run the command again", x.Source.File)
	}
	text := policy.AddExceptions(x.text, x.Exceptions...)
	if x.Source.Kind == policy.Repository {
		return writePolicy(x.Source.Root, text)
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(x.Source.File); err == nil {
		mode = info.Mode().Perm()
	}
	if err := fsys.WriteFile(fsys.Resolve(x.Source.File), text, mode); err != nil {
		return fmt.Errorf("cannot write %s: %s; make its folder writable", x.Source.File, fsys.Cause(err))
	}
	return nil
}
