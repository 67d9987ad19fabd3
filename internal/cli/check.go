package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"heeler/internal/finding"
	"heeler/internal/project/audit"
)

func (a *app) checkCommand() *cobra.Command {
	var strict bool
	var against string
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Find drift and switched-off protection; for CI",
		Long: "Reads the working tree and nothing outside it. Exits 1 if the policy is invalid, a generated file has\n" +
			"drifted or is stale, or something in the repository disables a layer. --format also takes sarif.",
		Example:     "  heeler check --strict --against origin/main --format sarif",
		Annotations: map[string]string{"formats": "sarif"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if against == "" && cmd.Flags().Changed("against") {
				return usageError{errors.New("--against is empty; name a commit, or leave the flag out")}
			}
			return a.check(strict, against)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "also require sign-offs, a security contact and code owners")
	cmd.Flags().StringVar(&against, "against", "", "also fail on every way in which the policy or the clients' files permit more than at git `REF`")
	return cmd
}

func (a *app) check(strict bool, against string) error {
	w, err := here()
	if err != nil {
		return err
	}
	findings, p := audit.Check(w.Root, audit.Options{Now: a.now, Strict: strict, Whole: true})
	if against != "" && p != nil {
		looser, err := audit.Against(p, against)
		if err != nil {
			return err
		}
		findings = append(findings, looser...)
	}
	switch a.format {
	case "json":
		err = a.json(struct {
			OK       bool              `json:"ok"`
			Findings []finding.Finding `json:"findings"`
		}{!finding.Failed(findings), list(findings)})
	case "sarif":
		err = a.json(audit.SARIF(findings, w.Root, cmp.Or(w.Top, w.Root)))
	default:
		a.findings(findings)
		a.tally(findings, "The policy is valid and the generated files match it.")
	}
	return cmp.Or(err, outcome(findings))
}

func outcome(findings []finding.Finding) error {
	if finding.Failed(findings) {
		return errFinding
	}
	return nil
}

// tally ends a report with its verdict.
func (a *app) tally(findings []finding.Finding, fine string) {
	of := func(s finding.Severity) int {
		return len(slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool { return f.Severity != s }))
	}
	if len(findings) > 0 {
		a.printf("\n")
	}
	switch errs, warnings := of(finding.Error), of(finding.Warning); {
	case errs > 0:
		a.printf("%s, %s.\n", count(errs, "error"), count(warnings, "warning"))
	case warnings > 0:
		a.printf("%s %s.\n", fine, count(warnings, "warning"))
	default:
		a.printf("%s\n", fine)
	}
}
