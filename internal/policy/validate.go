package policy

import (
	"errors"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/version"
)

// maxErrors bounds a report: each error costs a pass over the file.
const maxErrors = 20

// report gathers the faults of one file.
type report struct {
	source
	errs []error
}

func (r *report) addf(at Spot, format string, args ...any) {
	if len(r.errs) < maxErrors {
		r.errs = append(r.errs, r.errorf(at, format, args...))
	}
}

func (r *report) oneOf(at Spot, value string, valid ...string) {
	switch {
	case slices.Contains(valid, value):
	case value == "":
		r.addf(at, "%q is missing; use one of %s", at.Key, strings.Join(valid, ", "))
	default:
		r.addf(at, "%q is not valid for %q; %s", value, at.Key, match.Hint(value, valid))
	}
}

func (r *report) patterns(at Spot, patterns []string, check func(string) error) {
	for _, pattern := range patterns {
		if err := check(pattern); err != nil {
			r.addf(at, "%q in %q can never match: %v", pattern, at.Key, err)
		}
	}
}

func (at Spot) with(key string) Spot {
	at.Key = key
	return at
}

// validate finds the faults that show in one file alone.
func (d *document) validate() error {
	r := &report{source: d.source}
	if d.Version < 1 {
		r.addf(Spot{Key: "version"}, "the format version is missing or unknown; start the file with `version = %d`", Format)
	}
	if d.Requires != "" && !version.Valid(d.Requires) {
		r.addf(Spot{Key: "requires"}, "%q is not a version; write the oldest release that will do, such as %q", d.Requires, version.Current)
	}
	for _, name := range d.Presets {
		r.oneOf(Spot{Key: "presets"}, name, PresetNames()...)
	}
	if d.OnMissing != "" {
		r.oneOf(Spot{Key: "on_missing"}, string(d.OnMissing), string(Block), string(Warn))
	}
	if d.Sandbox.Level != "" {
		r.oneOf(Spot{Table: "sandbox", Key: "level"}, string(d.Sandbox.Level), string(Off), string(Standard), string(Strict))
	}
	if d.Sandbox.Writable != nil {
		r.writable(*d.Sandbox.Writable)
	}
	r.confinement(d)
	r.modePaths(d)
	r.log(d)
	r.undo(d)
	r.observe(d)
	r.privacy(d)
	if d.Network != nil {
		r.patterns(Spot{Table: "network", Key: "allow"}, d.Network.Allow, match.CheckHost)
	}
	r.patterns(Spot{Table: "mcp", Key: "allow"}, d.MCPTable.list().Entries(), match.CheckTool)
	r.servers(d)
	r.minimal(d)
	r.install(d)
	for i := range d.Rules {
		r.rule(&d.Rules[i])
	}
	for _, e := range d.Exceptions {
		r.exception(e)
	}
	for _, s := range d.Signoffs {
		r.signoff(s)
	}
	return errors.Join(r.errs...)
}

func (r *report) writable(paths []string) {
	for _, path := range paths {
		at := Spot{Table: "sandbox", Key: "writable"}
		if slices.Contains([]string{"", ".", "~"}, strings.TrimSuffix(path, "/")) {
			r.addf(at, "%q cannot be made writable; name a narrower folder", path)
		} else if err := match.CheckPath(path); err != nil {
			r.addf(at, "%q cannot be made writable: %v", path, err)
		} else if !match.ParseGlob(strings.TrimSuffix(path, "/**")).Literal() {
			r.addf(at, "%q cannot be made writable: sandboxes take no wildcards here; name a file or folder", path)
		}
	}
}

func (r *report) id(at Spot, id string) {
	invalid := func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("-_.", c)
	}
	if id == "" || id[0] == '-' || strings.ContainsFunc(id, invalid) {
		r.addf(at.with("id"), `this [[%s]] needs an "id" of letters, digits and dashes, such as "customer-data"`, at.Table)
	}
}

// targets checks each pattern, and returns the check for the kind named last
// with the number of kinds. Reading and writing are one kind: paths.
func (r *report) targets(at Spot, t Targets) (check func(string) error, kinds int) {
	for _, kind := range [...]struct {
		key      string
		patterns []string
		check    func(string) error
	}{
		{"read", t.Read, match.CheckPath}, {"write", t.Write, match.CheckPath}, {"run", t.Run, match.CheckCommand},
		{"fetch", t.Fetch, match.CheckHost}, {"mcp", t.MCP, match.CheckTool},
	} {
		if len(kind.patterns) > 0 {
			r.patterns(at.with(kind.key), kind.patterns, kind.check)
			check, kinds = kind.check, kinds+1
		}
	}
	if len(t.Read) > 0 && len(t.Write) > 0 {
		kinds--
	}
	return check, kinds
}

func (r *report) rule(rule *Rule) {
	at := Spot{Table: "rule", Index: rule.Origin.Index}
	r.id(at, rule.ID)
	if rule.Effect == Allow {
		r.addf(at.with("effect"), `a rule can only "deny" or "ask"; to loosen another rule, write an [[exception]]`)
	} else if rule.Effect != "" || !rule.Empty() {
		r.oneOf(at.with("effect"), string(rule.Effect), string(action.Deny), string(action.Ask))
	}
	switch {
	case rule.Core:
		r.addf(at.with("core"), `unknown key "core" in [[rule]]; the rules of an extended policy are core already`)
	case rule.Predicate != "":
		r.addf(at.with("predicate"), `unknown key "predicate" in [[rule]]; only built-in rules have one`)
	case rule.Summary != "":
		r.addf(at.with("summary"), `unknown key "summary" in [[rule]]; did you mean "reason"?`)
	}
	switch check, kinds := r.targets(at, rule.Targets); {
	case kinds > 1:
		r.addf(at, "rule %q mixes kinds; give paths (read, write), run, fetch and mcp a [[rule]] each", rule.ID)
	case kinds == 1:
		r.patterns(at.with("except"), rule.Except, check)
	case len(rule.Except) > 0:
		r.addf(at.with("except"), `rule %q covers nothing to except; to loosen another rule, write an [[exception]]`, rule.ID)
	}
}

func (r *report) exception(e Exception) {
	at := Spot{Table: "exception", Index: e.Origin.Index}
	r.id(at, e.ID)
	r.oneOf(at.with("effect"), e.Effect, string(action.Ask), Allow)
	r.targets(at, e.Targets)
}

func (r *report) signoff(s Signoff) {
	at := Spot{Table: "signoff", Index: s.Origin.Index}
	if s.Client == "" || len(s.Promises) == 0 || strings.TrimSpace(s.ApprovedBy) == "" || s.Expires.IsZero() {
		r.addf(at, `a [[signoff]] needs "client", "promises", "approved_by" and "expires"; heeler check --strict prints one to fill in`)
	}
}
