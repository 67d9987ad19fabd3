package prove_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"heeler/internal/client"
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

This is what each client enforces under the default version 2 policy, with no managed file. [The ratings](prove.md#ratings) are explained with the proof.
%[1]sheeler matrix CLIENT%[1]s gives each one's mechanism, what is open and the setting that would close it, for your own policy and machine.

★ marks a core promise. %[2]s
Ids and wording follow the capability matrix of the Koolie project. This page is generated from the clients' ratings, and tests hold each
measured one to a probe on the pinned client.

## Where clients differ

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
		// The clients that were run come first.
		slices.SortFunc(all, func(a, b promise.Matrix) int {
			return cmp.Or(min(len(b.MeasuredOn), 1)-min(len(a.MeasuredOn), 1), strings.Compare(a.Client, b.Client))
		})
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
	line("Promise", matrices, func(m promise.Matrix) string { return m.Client })
	line("---", matrices, func(promise.Matrix) string { return "---" })
	var alike grouped
	for i, p := range promise.All() {
		title := p.ID + map[bool]string{true: " ★"}[p.Core] + " " + p.Title
		if rating := sharedRating(matrices, i); rating != "" {
			alike.add(rating, title)
		} else {
			line(title, matrices, func(m promise.Matrix) string { return m.Promises[i].Brief() })
		}
	}
	line(fmt.Sprintf("**Of all %d, enforced as measured**", len(promise.All())), matrices, totals)
	line("Enforced by documentation only", matrices, func(m promise.Matrix) string { return strconv.Itoa(m.Totals.Documented.Enforced) })
	line("Enforced as measured, under `strict` with allow lists", rate(tightest), totals)
	page.WriteString("\n## Where they agree\n")
	for _, rating := range alike.keys {
		fmt.Fprintf(&page, "\nThese are %s:\n\n- %s\n", rating, strings.Join(alike.values[rating], "\n- "))
	}
	conditions(&page, matrices)
	return page.String()
}

// grouped holds lists under keys, in the order in which both were added.
type grouped struct {
	keys   []string
	values map[string][]string
}

func (g *grouped) add(key, value string) {
	if g.values == nil {
		g.values = map[string][]string{}
	}
	if g.values[key] == nil {
		g.keys = append(g.keys, key)
	}
	if !slices.Contains(g.values[key], value) {
		g.values[key] = append(g.values[key], value)
	}
}

// sharedRating words a promise's rating, if the clients that were run agree on it, and
// the others on theirs.
func sharedRating(matrices []promise.Matrix, i int) string {
	run, unrun := matrices[0].Promises[i], matrices[len(matrices)-1].Promises[i]
	for _, m := range matrices {
		if like := map[bool]promise.Row{true: run, false: unrun}[len(m.MeasuredOn) > 0]; m.Promises[i].Brief() != like.Brief() || like.Rating != run.Rating {
			return ""
		}
	}
	if run.Brief() == unrun.Brief() {
		return "**" + run.Brief() + "** on every client"
	}
	return fmt.Sprintf("**%s** on the clients that were run, and **%s** on the others", run.Brief(), unrun.Brief())
}

// conditions lists all that an enforced rating rests on, and why a core promise is not
// enforced. What several promises or clients share is said once.
func conditions(page *strings.Builder, matrices []promise.Matrix) {
	page.WriteString("\n## Conditions\n\nA client's ratings hold only as follows.\n\n")
	for _, m := range matrices {
		fmt.Fprintf(page, "- **%s:** %s\n", m.Client, strings.Join(m.Conditions, " "))
	}
	var ids, clients grouped
	for i := range promise.All() {
		var said grouped
		for _, m := range matrices {
			if row := m.Promises[i]; row.Rating == client.Enforced || row.Core {
				for _, text := range append([]string{row.Scope, row.Why}, row.Conditions...) {
					said.add(text, m.Client)
				}
			}
		}
		for _, text := range slices.DeleteFunc(said.keys, func(text string) bool { return text == "" }) {
			who := strings.Join(said.values[text], ", ")
			if len(said.values[text]) == len(matrices) {
				who = "every client"
			}
			ids.add(who+"\n"+text, matrices[0].Promises[i].ID)
		}
	}
	for _, key := range ids.keys {
		who, text, _ := strings.Cut(key, "\n")
		clients.add("**"+strings.Join(ids.values[key], ", ")+"** on "+who, text)
	}
	page.WriteString("\nThe enforced promises and the core ones have these limits.\n\n")
	for _, head := range clients.keys {
		fmt.Fprintf(page, "- %s: %s\n", head, strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`).Replace(strings.Join(clients.values[head], " ")))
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
	if text, _ := os.ReadFile(filepath.Join(testutil.Root(), "README.md")); !strings.Contains(strings.Join(strings.Fields(string(text)), " "), want) {
		t.Errorf("the README does not say %q", want)
	}
}
