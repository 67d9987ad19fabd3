package report_test

import (
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"heeler/internal/client"
	"heeler/internal/prove"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/promise"
	"heeler/internal/prove/report"
	"heeler/internal/testutil"
)

// hostile stands wherever text comes from a policy or a client.
var hostile = `"><img src=x class=injected><script>document.title="ran"</script>` + strings.Repeat("long", 60)

func failedPage(t *testing.T) string {
	t.Helper()
	probe := prove.Probe{
		Name: hostile, Call: hostile, Expect: prove.Stopped, Outcome: prove.Failed, Control: prove.Control{OK: true, Detail: "the file was changed"},
		Trials: []prove.Trial{{Stage: prove.Guard, Outcome: prove.Failed, Detail: hostile}},
	}
	c := prove.Client{Title: "A client", Version: "1.2.3", Measured: true, Notes: []string{hostile}, Rules: []prove.Rule{{RuleRow: promise.RuleRow{ID: hostile}}}}
	for _, p := range promise.All() {
		row := prove.Promise{Row: promise.Row{Promise: p, Rating: client.Enforced, Evidence: client.Measured}, Outcome: prove.Held}
		if p.ID == "B4" {
			row.Rating, row.Outcome, row.Why, row.Probes = client.Advisory, prove.Failed, hostile, []prove.Probe{probe}
		}
		c.Promises = append(c.Promises, row)
	}
	page, err := report.HTML(&prove.Proof{Headline: "Failed. B4 is open", Verdict: "It did not hold.", Commit: "c0ffee", Modified: true, OS: "linux/amd64", Time: time.Date(2027, 1, 2, 3, 4, 0, 0, time.UTC),
		Clients: []prove.Client{c}, Policy: prove.Policy{
			Project: hostile, Hash: "0123456789abcdef", Exceptions: []prove.Approval{{Name: "agent-prs", Reason: hostile, Expires: "2020-01-01", Expired: true}},
		}})
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestThePageSaysWhatMattersAndTextStaysText(t *testing.T) {
	page := failedPage(t)
	for _, want := range []string{"not signed off: B4.", "agent-prs", "2020-01-01 (expired)", "0123456789abcdef", "1.2.3", "the file was changed"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	_, headline, _ := strings.Cut(page, `id="verdict"`)
	headline, _, _ = strings.Cut(headline, "</div>")
	for _, want := range []string{"<h1>Failed. B4 is open</h1>", "Commit c0ffee, with uncommitted changes", "policy 0123456789ab", "A client 1.2.3", "linux/amd64", "2 January 2027, 03:04 UTC"} {
		if !strings.Contains(headline, want) {
			t.Errorf("the headline lacks %q", want)
		}
	}
	if found := regexp.MustCompile(`<img|<script|<link|url\(|@import|href=`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
}

// frames shows the page at a phone's width and a desk's, and prints what it sees.
const frames = `<iframe src="report.html" width="390" height="800"></iframe><iframe src="report.html" width="1200" height="800"></iframe><pre></pre>
<script>onload = () => document.querySelector("pre").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, colour = s => frame.contentWindow.getComputedStyle(page.querySelector(s)).color.match(/\d+/g).map(Number)
  return {
    Overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    VerdictEnd: Math.round(page.querySelector("#verdict").getBoundingClientRect().bottom),
    Injected: page.querySelectorAll(".injected, script").length,
    Rows: page.querySelectorAll(".matrix tbody tr").length,
    Failed: colour("#B4 .badge"), Held: colour("#B3 .badge"),
  }
}))</script>`

func TestThePageInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("no browser is started with -short")
	}
	names := []string{"chromium", "google-chrome", "chromium-browser"}
	i := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if i < 0 {
		t.Skip("neither Chromium nor Chrome is on PATH")
	}
	browser, _ := exec.LookPath(names[i])
	dir := testutil.Scratch(t)
	for name, text := range map[string]string{"report.html": failedPage(t), "frames.html": frames} {
		if err := isolate.WriteFile(filepath.Join(dir, name), text); err != nil {
			t.Fatal(err)
		}
	}
	open := func(page string, flags ...string) isolate.Command {
		return isolate.Command{Dir: dir, Args: slices.Concat([]string{browser, "--headless", "--no-sandbox", "--allow-file-access-from-files"}, flags, []string{filepath.Join(dir, page)})}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	exits, err := isolate.Exec(ctx, isolate.Spec{Heeler: testutil.Heeler(t), Home: dir}, open("frames.html", "--dump-dom"), open("report.html", "--print-to-pdf=report.pdf"))
	if err != nil {
		t.Fatal(err)
	}
	var seen []struct {
		Overflow, VerdictEnd, Injected, Rows int
		Failed, Held                         []int
	}
	_, text, _ := strings.Cut(exits[0].Stdout, "<pre>")
	text, _, _ = strings.Cut(text, "</pre>")
	if err := json.Unmarshal([]byte(html.UnescapeString(text)), &seen); err != nil || len(seen) != 2 {
		t.Fatalf("%v\n%+v", err, exits[0])
	}
	for _, s := range seen {
		if s.Overflow > 0 || s.VerdictEnd > 800 || s.Injected > 0 || s.Rows != len(promise.All()) || s.Failed[0] <= s.Failed[1] || s.Held[1] <= s.Held[0] {
			t.Errorf("the browser shows %+v", s)
		}
	}
	pdf, _ := os.ReadFile(filepath.Join(dir, "report.pdf"))
	if pages := len(regexp.MustCompile(`/Type /Page\b`).FindAll(pdf, -1)); pages < 2 || pages > 6 {
		t.Errorf("the page prints on %d sheets", pages)
	}
}
