package audit

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/prove/promise"
	"heeler/internal/settings"
)

// gate is what check --strict adds: someone answers for each gap, someone can be
// told of trouble, and neither can be changed without review.
func gate(p *project.Project, now time.Time) []finding.Finding {
	var findings []finding.Finding
	for _, m := range p.Peers {
		gaps := promise.Unsigned(m, p.Policy, now)
		if len(gaps) == 0 {
			continue
		}
		var fix strings.Builder
		for _, gap := range gaps {
			if fmt.Fprintf(&fix, "%s (%s) is %s. %s", gap.ID, gap.Title, gap.Rating, gap.Why); len(gap.Fixes) > 0 {
				fmt.Fprintf(&fix, " To close it: %s.", strings.Join(gap.Fixes, "; "))
			}
			fix.WriteString("\n")
		}
		fmt.Fprintf(&fix, "To accept what stays open, add:\n[[signoff]]\nclient = %q\npromises = %s\napproved_by = %s\nexpires = %s",
			m.Name, strings.ReplaceAll(settings.JSON(settings.Strings(ids(gaps)...)), ",", ", "),
			settings.JSON(settings.String(cmp.Or(p.Policy.Project.SecurityContact, "Security lead"))), now.AddDate(0, 6, 0).Format(time.DateOnly))
		f := gapFinding(finding.Error, gapList(m, gaps)).At(policy.File, p.Policy.Line(policy.File, policy.Spot{Key: "clients"}))
		f.Client = m.Name
		findings = append(findings, f.Fixed("%s", fix.String()))
	}
	if strings.TrimSpace(p.Policy.Project.SecurityContact) == "" {
		findings = append(findings, finding.New(finding.Error, "contact-missing", "no security contact is named").
			At(policy.File, p.Policy.Line(policy.File, policy.Spot{Table: "project", Key: "security_contact"})).
			Fixed(`Name a role under [project]: security_contact = "Security lead"`))
	}
	return append(findings, unowned(p)...)
}

func ids(gaps []promise.Row) []string {
	all := make([]string, len(gaps))
	for i, gap := range gaps {
		all[i] = gap.ID
	}
	return all
}

func gapList(m *client.Manifest, gaps []promise.Row) string {
	return strings.Join(ids(gaps), ", ") + " on " + m.Name
}

func gapFinding(severity finding.Severity, gaps string) finding.Finding {
	return finding.New(severity, "signoff-missing", "core promises that are not fully enforced and not signed off: %s", gaps)
}

// Unsigned names, in one notice, the clients' core promises that are neither
// enforced nor signed off.
func Unsigned(pol *policy.Policy, now time.Time, clients ...*client.Manifest) []finding.Finding {
	var open []string
	for _, m := range clients {
		if gaps := promise.Unsigned(m, pol, now); len(gaps) > 0 {
			open = append(open, gapList(m, gaps))
		}
	}
	if len(open) == 0 {
		return nil
	}
	return []finding.Finding{gapFinding(finding.Notice, strings.Join(open, "; ")).Fixed("`heeler check --strict` says how to close or accept them.")}
}

func validPromises(ids []string) error {
	for _, id := range ids {
		if !promise.Exists(id) {
			return fmt.Errorf("there is no promise %q; `heeler matrix` lists them", id)
		}
	}
	return nil
}
