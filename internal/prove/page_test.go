package prove_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"heeler/internal/client/registry"
	"heeler/internal/policy"
	"heeler/internal/prove/promise"
	"heeler/internal/testutil"
)

var update = flag.Bool("update", false, "rewrite docs/matrix.md")

func TestMatrixPageIsCurrent(t *testing.T) {
	file := filepath.Join(testutil.Root(), "docs", "matrix.md")
	want := matrixPage(t)
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(file); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("docs/matrix.md is stale; run: go test ./internal/prove -run TestMatrixPage -update")
	}
}

const pageHead = `# The matrix

What each client enforces under the default version 2 policy, with no organisation-level file deployed.
[%[1]sheeler matrix%[1]s and %[1]sheeler prove%[1]s](prove.md) give the same for your own policy and machine.

**enforced** holds whatever the model does. **advisory** is only an instruction or information on at least one channel.
**unavailable** has no mechanism. ★ marks a core promise. %[2]s
Totals count measured ratings only. Ids and wording follow the capability matrix of the Koolie project.

`

const pageTightest = `
The last line is for this policy:

%[1]s%[1]s%[1]stoml
%[2]s%[1]s%[1]s%[1]s

This page is generated from the clients' ratings by %[1]sgo test ./internal/prove -run TestMatrixPage -update%[1]s. The tests fail if it is
stale, and if a measured rating is not borne out by a probe on the pinned client that goes the other way without the protection.
`

func matrixPage(t *testing.T) string {
	t.Helper()
	rate := func(more string) (all []promise.Matrix) {
		p, err := policy.Parse(t.TempDir(), []byte("version = 2\nclients = [\"codex\"]\n"+more))
		if err != nil {
			t.Fatal(err)
		}
		for _, pack := range registry.All() {
			all = append(all, promise.Build(pack, p, nil, false))
		}
		slices.SortFunc(all, func(a, b promise.Matrix) int { return strings.Compare(a.Client, b.Client) })
		return all
	}
	matrices := rate("")
	var page strings.Builder
	fmt.Fprintf(&page, pageHead, "`", promise.BriefLegend)
	line := func(head string, of []promise.Matrix, text func(promise.Matrix) string) {
		page.WriteString("| " + head + " |")
		for _, m := range of {
			page.WriteString(" " + text(m) + " |")
		}
		page.WriteString("\n")
	}
	totals := func(m promise.Matrix) string {
		return fmt.Sprintf("%d; %d of %d core", m.Totals.Enforced, m.Totals.CoreEnforced, m.Totals.Core)
	}
	line("Promise", matrices, func(m promise.Matrix) string { return m.Title })
	line("---", matrices, func(promise.Matrix) string { return "---" })
	for i, p := range promise.All() {
		line(p.ID+map[bool]string{true: " ★"}[p.Core]+" "+p.Title, matrices, func(m promise.Matrix) string { return m.Promises[i].Brief() })
	}
	line("**Enforced, as measured**", matrices, totals)
	line("Enforced by documentation only", matrices, func(m promise.Matrix) string { return strconv.Itoa(m.Totals.Documented.Enforced) })
	line("Enforced, as measured, under the tightest policy", rate(tightest), totals)
	fmt.Fprintf(&page, pageTightest, "`", tightest)
	page.WriteString("\n## Scope\n\n")
	for _, p := range promise.All() {
		if p.Scope != "" {
			fmt.Fprintf(&page, "- %s: %s\n", p.ID, p.Scope)
		}
	}
	for _, m := range matrices {
		clientSection(&page, m)
	}
	return page.String()
}

func clientSection(page *strings.Builder, m promise.Matrix) {
	words := func(parts ...string) string {
		return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
	}
	basis := "Not measured."
	if len(m.MeasuredOn) > 0 {
		basis = fmt.Sprintf("Measured on %s, %s.", strings.Join(m.MeasuredOn, ", "), m.OS)
	}
	if m.Source != "" {
		basis += " Documented in " + strings.TrimSuffix(m.Source, ".") + "."
	}
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n| Id | Rating | How | What is open, and conditions |\n|---|---|---|---|\n", m.Title, words(append([]string{basis}, m.Conditions...)...))
	for _, row := range m.Promises {
		open := append([]string{row.Why}, row.Conditions...)
		if len(row.Fixes) > 0 {
			open = append(open, "To close it: "+strings.Join(row.Fixes, ", and ")+".")
		}
		fmt.Fprintf(page, "| %s | %s | %s | %s |\n", row.ID, row.Brief(), words(row.How), words(open...))
	}
}

func TestTheReadmeQuotesTheDefaultMatrix(t *testing.T) {
	p, err := policy.Parse(t.TempDir(), []byte("version = 2\nclients = [\"codex\"]\n"))
	if err != nil {
		t.Fatal(err)
	}
	pack, _ := registry.Find("codex")
	totals := promise.Build(pack, p, nil, false).Totals
	want := fmt.Sprintf("Codex enforces %d of [%d promises](docs/matrix.md) as measured, and %d of the %d core", totals.Enforced, len(promise.All()), totals.CoreEnforced, totals.Core)
	if text, _ := os.ReadFile(filepath.Join(testutil.Root(), "README.md")); !strings.Contains(string(text), want) {
		t.Errorf("the README does not say %q", want)
	}
}
