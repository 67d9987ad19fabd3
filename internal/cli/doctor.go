package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/finding"
	"heeler/internal/project/audit"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say whether protection is really on, on this workstation",
		Long: "Checks the repository, the binary that hooks run, and each client's version and trust, and lists what\n" +
			"each client loads: every hook, MCP server and skill with its origin, and all else from outside the repository.\n" +
			"Exits 1 if protection is off.\n\n" +
			"A client version outside the measured range is unverified, which is a warning, until `heeler prove` has\n" +
			"passed on it under this policy.",
		RunE: func(*cobra.Command, []string) error {
			_, w, err := guarded()
			if err != nil {
				return err
			}
			report := audit.Doctor(w, a.now)
			return cmp.Or(a.show(report, func() { a.diagnosis(report) }), outcome(report.Findings))
		},
	}
}

func (a *app) diagnosis(r audit.Report) {
	of := func(client string) []finding.Finding {
		return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding.Finding) bool { return f.Client != client })
	}
	a.findings(of(""))
	for _, c := range r.Clients {
		a.printf("\n%s\n", c.Client)
		a.findings(of(c.Client))
		a.loaded(c.Loads)
		if c.Sources = unlisted(c.Sources, c.Loads); len(c.Sources) == 0 {
			continue
		}
		a.printf("        From outside the repository:\n")
		var rows [][]string
		for _, s := range c.Sources {
			rows = append(rows, []string{"        ", s.Kind, s.Path, s.Name})
		}
		a.table(rows)
	}
	a.tally(r.Findings, conclusion(r))
}

// conclusion words a diagnosis that has no error.
func conclusion(r audit.Report) string {
	if r.Observing {
		return "Protection is set up, but only observes: nothing is stopped."
	}
	var names []string
	for _, c := range r.Clients {
		if c.Unverified {
			names = append(names, strings.TrimSpace(c.Client+" "+c.Version))
		}
	}
	if len(names) == 0 {
		return "Protection is on."
	}
	return "Protection is set up, but unverified on " + strings.Join(names, ", ") + "; see `heeler prove`."
}
