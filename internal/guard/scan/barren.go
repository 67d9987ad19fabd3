package scan

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"
)

const (
	// listingCost is about how many folders can be asked about in the time that listing one takes.
	listingCost = 8
	// patience bounds the first scan for new patterns. It changes no verdict: the walk lists the rest.
	patience = 5 * time.Second
)

// Barren returns a test for the folders below top that a walk for the patterns can pass
// over, since nothing in or below them is a link or has a name that may be covered. It returns
// nil where the walk is better off by itself, or goes where scans do not. Paths are from the root.
func (t *Tree) Barren(name string, patterns []string, top string) func(dir string) bool {
	if t.folders == nil {
		t.load()
	}
	below, prefix := 0, strings.TrimPrefix(top+"/", "./")
	for _, f := range t.folders {
		if strings.HasPrefix(f.path, prefix) {
			below++
		}
	}
	if below*listingCost <= len(t.folders) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	want := Matching(name, patterns)
	want.Reach = Leads
	found, err := t.Find(ctx, want)
	if err != nil || !slices.ContainsFunc(t.folders, func(f folder) bool { return f.path == top }) {
		return nil
	}
	leads, unknown := map[string]bool{}, map[string]bool{}
	for _, e := range found {
		unknown[path.Clean(e.Name)] = e.Dir
		for dir := path.Dir(e.Name); !leads[dir]; dir = path.Dir(dir) {
			leads[dir] = true
		}
	}
	return func(dir string) bool {
		for at := dir; !leads[dir] && !unknown[at]; at = path.Dir(at) {
			if at == "." {
				return true
			}
		}
		return false
	}
}
