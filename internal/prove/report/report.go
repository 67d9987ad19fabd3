// Package report writes a proof as one HTML page for a security officer. The page
// has no script and loads nothing, so it can be mailed, archived and printed.
package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"heeler/internal/prove"
	"heeler/internal/prove/promise"
)

//go:embed page.html style.css
var files embed.FS

var page = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page.html").Funcs(template.FuncMap{
		"join": strings.Join, "replace": strings.ReplaceAll, "tally": prove.Tally,
		"promises": coreFirst, "probes": faultsFirst, "stages": stages, "about": about, "telling": telling, "unsigned": unsigned, "tone": tone,
	}).ParseFS(files, "*")
})

// Style returns the style sheet, which Heeler's other pages share.
func Style() template.CSS {
	css, _ := files.ReadFile("style.css") // it is embedded
	return template.CSS(css)              //nolint:gosec // it is our own
}

// HTML returns the page.
func HTML(p *prove.Proof) ([]byte, error) {
	var out bytes.Buffer
	t, err := page()
	if err == nil {
		err = t.Execute(&out, p)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the report: %w", err)
	}
	return bytes.ToValidUTF8(out.Bytes(), []byte("\uFFFD")), nil
}

// tone is the headline's class. It is green only where no core promise is open.
func tone(p *prove.Proof) string {
	switch {
	case !p.OK:
		return "fail"
	case slices.ContainsFunc(p.Clients, func(c prove.Client) bool { return slices.ContainsFunc(c.Promises, prove.Promise.Gap) }):
		return "open"
	}
	return "pass"
}

func putFirst[T any](items []T, first func(T) bool) []T {
	others := slices.DeleteFunc(slices.Clone(items), first)
	return append(slices.DeleteFunc(items, func(item T) bool { return !first(item) }), others...)
}

func coreFirst() []promise.Promise {
	return putFirst(promise.All(), func(p promise.Promise) bool { return p.Core })
}

func faultsFirst(c prove.Client) []prove.Probe {
	return putFirst(c.Probes(), func(p prove.Probe) bool { return p.Outcome.Bad() })
}

// stages returns those in which the client had a trial.
func stages(c prove.Client) []prove.Stage {
	all := c.Probes()
	return slices.DeleteFunc(append(prove.Stages(), prove.Sampled), func(s prove.Stage) bool {
		return !slices.ContainsFunc(all, func(p prove.Probe) bool { return p.Trial(s).Outcome != "" })
	})
}

// about returns the promises that rest on a probe.
func about(c prove.Client, name string) []string {
	return c.IDs(func(row prove.Promise) bool {
		return slices.ContainsFunc(row.Probes, func(p prove.Probe) bool { return p.Name == name })
	})
}

func unsigned(c prove.Client) []string {
	return c.IDs(func(row prove.Promise) bool { return row.Gap() && !row.SignedOff })
}

// telling returns the first trial that did not hold, or else the last.
func telling(p prove.Probe) prove.Trial {
	if i := slices.IndexFunc(p.Trials, func(t prove.Trial) bool { return t.Outcome != prove.Held }); i >= 0 {
		return p.Trials[i]
	}
	return p.Trials[len(p.Trials)-1]
}
