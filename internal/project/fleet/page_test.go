package fleet

import (
	"strings"
	"testing"
	"time"

	"heeler/internal/finding"
)

func TestThePageKeepsTextAsText(t *testing.T) {
	const text = `<script src="x">`
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.Local)
	for _, c := range []struct {
		since time.Time
		first string
		bars  int
	}{{now.AddDate(0, 0, -30), "2027-01-02", 31}, {time.Time{}, "2027-01-02", maxBars}, {time.Time{}, "2026-01-05", 61}} {
		s := Status{Time: now, Since: c.since, Repositories: []Repository{{
			Root: text, Protection: Off, Expiring: []Exception{{ID: text}}, Findings: []finding.Finding{finding.New(finding.Error, "drift", text)},
			byRule: map[string]*Stops{text: {Deny: 3, Observed: 1}}, byDay: map[string]*Stops{c.first: {Deny: 3}, "2027-01-04": {Observed: 1}},
		}}}
		s.sum()
		data, err := s.HTML()
		page := string(data)
		if err != nil || strings.Contains(page, "<script") || strings.Contains(page, "ZgotmplZ") || strings.Contains(page, "://") || strings.Count(page, "&lt;script") != 4 {
			t.Fatalf("%v\n%s", err, page)
		}
		if bars := strings.Count(page, "<div title="); bars != c.bars || !strings.Contains(page, "height: 33.33%") || !strings.Contains(page, "width: 75.00%") {
			t.Errorf("from %s: %d bars\n%s", c.first, bars, page)
		}
	}
}
