package fleet

import (
	"bytes"
	_ "embed" // for the page
	"fmt"
	"html/template"
	"slices"
	"time"

	"heeler/internal/prove/report"
)

//go:embed page.html
var page string

// maxBars is how many bars the chart has at most. A longer time has several days in each.
const maxBars = 62

// view is a Status as the page shows it.
type view struct {
	*Status
	Style template.CSS
	// Failing holds the repositories that need attention, which the page puts first.
	Failing, Fine []Repository
	Guarded       int
	Bars          []Day
	DaysEach      int
	// Tallest and Longest are the totals that fill a chart.
	Tallest, Longest int
}

// HTML returns the status as one page, which has no script and loads nothing.
func (s *Status) HTML() ([]byte, error) {
	v := view{Status: s, Style: report.Style()}
	for _, r := range s.Repositories {
		if len(r.Findings) > 0 {
			v.Failing = append(v.Failing, r)
		} else {
			v.Fine = append(v.Fine, r)
		}
		if r.Protection == On {
			v.Guarded++
		}
	}
	if len(s.Rules) > 0 {
		v.Longest = s.Rules[0].Total()
		v.chart()
	}
	t, err := template.New("").Funcs(template.FuncMap{
		"percent": func(part, whole int) string { return fmt.Sprintf("%.2f", 100*float64(part)/float64(max(whole, 1))) },
		"all":     slices.Concat[[]Repository],
		"last":    func(days []Day) Day { return days[len(days)-1] },
	}).Parse(page)
	var out bytes.Buffer
	if err == nil {
		err = t.Execute(&out, v)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the report: %w", err)
	}
	return bytes.ToValidUTF8(out.Bytes(), []byte("\uFFFD")), nil
}

// chart spreads the days over bars, with the quiet ones left empty.
func (v *view) chart() {
	const secondsADay = 24 * 60 * 60
	number := func(day string) int {
		t, _ := time.Parse(time.DateOnly, day) // Format wrote it
		return int(t.Unix() / secondsADay)
	}
	today := number(v.Time.Local().Format(time.DateOnly))
	first := min(number(v.Days[0].Day), max(number(v.Since.Local().Format(time.DateOnly)), today-maxBars+1))
	days := max(today, number(v.Days[len(v.Days)-1].Day)) - first + 1
	v.DaysEach = (days + maxBars - 1) / maxBars
	for at := 0; at < days; at += v.DaysEach {
		v.Bars = append(v.Bars, Day{Day: time.Unix(int64(first+at)*secondsADay, 0).UTC().Format(time.DateOnly)})
	}
	for _, day := range v.Days {
		bar := &v.Bars[min(max(0, (number(day.Day)-first)/v.DaysEach), len(v.Bars)-1)]
		bar.add(day.Stops)
		v.Tallest = max(v.Tallest, bar.Total())
	}
}
