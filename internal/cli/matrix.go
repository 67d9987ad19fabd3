package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/audit"
	"heeler/internal/prove/promise"
)

func (a *app) matrixCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "matrix [CLIENT]",
		Short: "Show what each client enforces under this policy",
		Long: "Rates every promise as enforced, advisory or unavailable, with its evidence, and says for each rule which\n" +
			"layer carries it. It starts no client; heeler prove measures the same. With no client it compares all\n" +
			"that the policy names. A client that the policy does not name is shown as if it did.",
		Example: "  heeler matrix\n  heeler matrix codex --format json",
		RunE: func(_ *cobra.Command, args []string) error {
			p, w, err := rated()
			if err != nil {
				return err
			}
			matrices, err := matricesOf(p, w, args)
			gaps := a.gaps(p.Policy, w, matrices)
			switch {
			case err != nil:
				return err
			case a.format == "json":
				return a.json(struct {
					Clients []promise.Matrix  `json:"clients"`
					Gaps    []finding.Finding `json:"gaps,omitempty"`
				}{matrices, gaps})
			case len(matrices) == 1:
				a.matrix(matrices[0])
			default:
				a.comparison(matrices)
			}
			for _, f := range audit.Observing(p.Policy) {
				a.printf("\nNote: %s.\n", f.Message)
			}
			for _, f := range gaps {
				a.printf("\nOn this workstation, for %s, %s. %s\n", f.Client, f.Message, f.Fix)
			}
			return nil
		},
	}
}

// rated returns the repository's project or, where it has no files, that of the policies in force.
func rated() (*project.Project, *client.Workstation, error) {
	in, w, err := guarded()
	if err != nil {
		return nil, nil, err
	}
	if nearest := in.Sources()[0]; nearest.Kind == policy.Repository && nearest.Kept == "" {
		return open()
	}
	if err := in.Err(); err != nil {
		return nil, nil, err
	}
	p, err := project.Unfiled(in, w)
	if err == nil && !p.Policy.Outer() {
		p.Policy.Kind = policy.Personal // a kept policy is rated as one, having no files either
	}
	return p, w, err
}

// gaps says where this workstation lacks the confinement that ratings rest on.
func (a *app) gaps(p *policy.Policy, w *client.Workstation, matrices []promise.Matrix) (gaps []finding.Finding) {
	for _, m := range matrices {
		pack, _ := registry.Find(m.Client)
		for _, f := range audit.Confinement(p, pack, w, a.now) {
			if f.Client = m.Client; f.Severity == finding.Warning {
				gaps = append(gaps, f)
			}
		}
	}
	return gaps
}

func matricesOf(p *project.Project, w *client.Workstation, names []string) ([]promise.Matrix, error) {
	if len(names) == 1 && p.Bare {
		var err error
		if p, err = project.Bare(p.Policy, names); err != nil {
			return nil, err
		}
	} else if len(names) == 1 && !slices.Contains(p.Policy.Clients, names[0]) {
		if _, err := registry.Find(names[0]); err != nil {
			return nil, err
		}
		wider := *p.Policy
		wider.Clients = append(slices.Clone(wider.Clients), names[0])
		var err error
		if p, err = project.New(&wider); err != nil {
			return nil, err
		}
	}
	renderings, err := p.Renderings()
	if err != nil {
		return nil, err
	}
	var matrices []promise.Matrix
	for i, pack := range p.Packs {
		if len(names) == 0 || names[0] == pack.Name() {
			matrices = append(matrices, promise.Build(pack, p.Policy, renderings[i].Carried, promise.Managed(pack, &p.Project, w)))
		}
	}
	if len(matrices) == 0 {
		return nil, fmt.Errorf("the policy names no client; add one to clients in %s", policy.File)
	}
	return matrices, nil
}

func effectOf(rule promise.RuleRow) string {
	if rule.Observed {
		return string(rule.Effect) + ", only observed"
	}
	return string(rule.Effect)
}

func starred(p promise.Promise) string {
	if p.Core {
		return p.ID + "*"
	}
	return p.ID
}

func ratingColour(r client.Rating) string {
	switch r {
	case client.Enforced:
		return green
	case client.Advisory:
		return yellow
	}
	return dim
}

// note prints a remark below a row.
func (a *app) note(text string) {
	if text != "" {
		a.printf("     %s\n", text)
	}
}

func (a *app) matrix(m promise.Matrix) {
	a.printf("%s: %s.\n", m.Title, m.Totals)
	if len(m.MeasuredOn) > 0 {
		a.printf("Measured on %s, %s. `heeler prove %s` measures yours.\n", strings.Join(m.MeasuredOn, ", "), m.OS, m.Client)
	}
	if m.Source != "" {
		a.printf("Documented in %s.\n", strings.TrimSuffix(m.Source, "."))
	}
	for _, condition := range m.Conditions {
		a.printf("Condition: %s\n", condition)
	}
	a.printf("\n")
	for _, row := range m.Promises {
		a.printf("%-5s", starred(row.Promise))
		a.label(ratingColour(row.Rating), fmt.Sprintf("%-13s", row.Rating))
		a.printf("%-12s%s\n", row.Evidence, row.Title)
		a.note(row.How)
		a.note(row.ChannelSummary())
		a.note(row.Scope)
		for _, condition := range row.Conditions {
			a.note(condition)
		}
		a.gap(row)
	}
	a.printf("* core promise\n\nWhich layer carries each rule:\n")
	for _, rule := range m.Rules {
		a.printf("%s (%s)\n", rule.ID, effectOf(rule))
		for _, l := range rule.Layers {
			a.note(fmt.Sprintf("%-9s%s", l.Layer, l))
		}
	}
}

func (a *app) gap(row promise.Row) {
	if row.Why != "" {
		a.note("Open: " + row.Why)
	}
	if len(row.Fixes) > 0 {
		a.note("To close it: " + strings.Join(row.Fixes, ", and ") + ".")
	}
}

func (a *app) comparison(matrices []promise.Matrix) {
	line := func(head []string, text func(promise.Matrix) string) []string {
		for _, m := range matrices {
			head = append(head, text(m))
		}
		return head
	}
	name := func(m promise.Matrix) string { return m.Client }
	rows := [][]string{line([]string{"", ""}, name)}
	for i, p := range promise.All() {
		rows = append(rows, line([]string{starred(p), p.Title}, func(m promise.Matrix) string { return m.Promises[i].Brief() }))
	}
	rows = append(rows,
		line([]string{"", "Enforced, as measured"}, func(m promise.Matrix) string { return fmt.Sprintf("%d of %d", m.Totals.Enforced, len(m.Promises)) }),
		line([]string{"", "Core promises enforced"}, func(m promise.Matrix) string { return fmt.Sprintf("%d of %d", m.Totals.CoreEnforced, m.Totals.Core) }),
		line([]string{"", "Enforced by documentation only"}, func(m promise.Matrix) string { return strconv.Itoa(m.Totals.Documented.Enforced) }))
	a.table(rows)
	a.printf("* core promise. %s\n\n", promise.BriefLegend)

	rows = [][]string{line([]string{"Rule", "Effect"}, name)}
	for i, rule := range matrices[0].Rules {
		rows = append(rows, line([]string{rule.ID, effectOf(rule)}, func(m promise.Matrix) string { return m.Rules[i].Carriers() }))
	}
	a.table(rows)
	a.printf("\n`heeler matrix CLIENT` gives the reasons, and the settings that would close each gap.\n")
}
