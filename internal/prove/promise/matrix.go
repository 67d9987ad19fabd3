package promise

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
)

// Matrix is what is known of one client under one policy, without starting it.
type Matrix struct {
	Client string `json:"client"`
	Title  string `json:"title"`
	// MeasuredOn and OS say where the measured rows were, and Source where the
	// documented ones come from.
	MeasuredOn []string `json:"measured_on,omitempty"`
	OS         string   `json:"os,omitempty"`
	Source     string   `json:"source,omitempty"`
	Managed    bool     `json:"managed"`
	// Conditions apply to every enforced row.
	Conditions []string  `json:"conditions,omitempty"`
	Totals     Totals    `json:"totals"`
	Promises   []Row     `json:"promises"`
	Rules      []RuleRow `json:"rules"`
}

// RuleRow says which layers hold one rule.
type RuleRow struct {
	ID     string          `json:"id"`
	Effect action.Decision `json:"effect"`
	// Own is set for a rule that the project or its organisation wrote.
	Own bool `json:"own"`
	// Observed is set for one that is logged, and stops nothing.
	Observed bool       `json:"observed,omitempty"`
	Layers   []LayerRow `json:"layers"`
}

// LayerRow says whether a layer carries a rule. Note says how far, or why not.
type LayerRow struct {
	Layer   client.Layer `json:"layer"`
	Carries bool         `json:"carries"`
	Note    string       `json:"note,omitempty"`
}

// Layer returns the rule's entry for a layer.
func (r RuleRow) Layer(layer client.Layer) LayerRow {
	if i := slices.IndexFunc(r.Layers, func(l LayerRow) bool { return l.Layer == layer }); i >= 0 {
		return r.Layers[i]
	}
	return LayerRow{Layer: layer}
}

// Build returns a pack's matrix, given what its rendering carries.
func Build(pack client.Pack, p *policy.Policy, carried []client.Carry, managed bool) Matrix {
	m := pack.Manifest()
	matrix := Matrix{
		Client: m.Name, Title: m.Title, MeasuredOn: m.Ratings.Versions, OS: m.Ratings.OS, Source: m.Ratings.Source,
		Managed: managed, Conditions: m.Ratings.Conditions, Promises: Rate(m, p, managed),
	}
	if p.Outer() {
		matrix.Conditions = []string{"The client runs the user-level or the managed hooks here (heeler doctor)."}
	}
	matrix.Totals = Count(matrix.Promises)
	for _, rule := range p.Rules {
		if !slices.ContainsFunc(matrix.Rules, func(r RuleRow) bool { return r.ID == rule.ID }) {
			matrix.Rules = append(matrix.Rules, ruleRow(pack, p, carried, rule))
		}
	}
	return matrix
}

// Managed reports whether the client's organisation-level file on a workstation
// holds Heeler's hook, which is how a deployed export is known.
func Managed(pack client.Pack, p *client.Project, w *client.Workstation) bool {
	return pack.Deployed(w) || slices.ContainsFunc(pack.Diagnose(p, w).Sources, func(s client.Source) bool {
		if s.Kind != "managed" {
			return false
		}
		text, _ := w.Disk.Read(s.Path)
		return strings.Contains(string(text), client.Shim{Client: pack.Name()}.Command())
	})
}

func ruleRow(pack client.Pack, p *policy.Policy, carried []client.Carry, rule policy.Rule) RuleRow {
	row := RuleRow{ID: rule.ID, Effect: rule.Effect, Own: rule.Origin.File != "", Observed: rule.Observed}
	lifted := ""
	for _, e := range p.Exceptions {
		if e.Rule == rule.ID && e.Empty() && e.Decision() == action.Pass {
			lifted = "lifted by the exception " + e.ID
		}
	}
	switch {
	case rule.Observed:
		lifted = "only observed: it is logged, and stops nothing"
	case rule.Predicate == "web-fetch" && p.Network == nil:
		lifted = "not in force without a [network] table"
	case rule.Predicate == "mcp" && p.MCP == nil:
		lifted = "not in force without an [mcp] table"
	}
	for _, layer := range []client.Layer{client.Native, client.Guard, client.Sandbox} {
		l := LayerRow{Layer: layer, Carries: layer == client.Guard && lifted == ""}
		for _, c := range carried {
			if c.Rule == rule.ID && c.Layer == layer {
				if l.Carries = true; !strings.Contains(l.Note, c.Note) {
					l.Note = strings.TrimPrefix(l.Note+"; "+c.Note, "; ")
				}
			}
		}
		if !l.Carries {
			l.Note = cmp.Or(lifted, whyNot(pack, p, rule.ID, layer))
		}
		row.Layers = append(row.Layers, l)
	}
	return row
}

func whyNot(pack client.Pack, p *policy.Policy, id string, layer client.Layer) string {
	var patterns, paths, denies bool
	for _, rule := range client.NativeRules(p) {
		if rule.ID == id {
			patterns, paths, denies = true, paths || len(rule.Read)+len(rule.Write) > 0, rule.Effect == action.Deny || rule.Core
		}
	}
	sandboxed := pack.RenderSandbox != nil
	switch {
	case p.Outer():
		return "needs files in the repository"
	case layer == client.Sandbox && !sandboxed:
		return "no sandbox that a project can set"
	case !patterns && slices.ContainsFunc(p.Rules, func(r policy.Rule) bool { return r.ID == id && r.Predicate != "" }):
		return "needs the guard's logic"
	case !patterns:
		return "cannot hold its exceptions"
	case layer == client.Native:
		return "no such form in the client"
	case !paths:
		return "holds only paths"
	case !denies:
		return "cannot ask"
	case p.Sandbox.Level != policy.Strict:
		return `needs level = "strict"`
	}
	return "cannot express these paths"
}
