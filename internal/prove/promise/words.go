package promise

import (
	"cmp"
	"strings"

	"heeler/internal/client"
)

// BriefLegend explains Row.Brief.
const BriefLegend = "(d) rests on documentation and (?) on nothing; the rest was measured."

// Brief returns the rating with a mark for evidence that is not measured.
func (row Row) Brief() string {
	switch row.Evidence {
	case client.Measured:
		return string(row.Rating)
	case client.Documented:
		return string(row.Rating) + " (d)"
	}
	return string(row.Rating) + " (?)"
}

// ChannelSummary words the rating of each channel, or is "" without channels.
func (row Row) ChannelSummary() string {
	if len(row.Channels) == 0 {
		return ""
	}
	var parts []string
	for _, c := range row.Channels {
		parts = append(parts, string(c.Channel)+" "+string(c.Rating))
	}
	return "Channels: " + strings.Join(parts, ", ") + "."
}

// Carriers names the layers that carry the rule.
func (r RuleRow) Carriers() string {
	var layers []string
	for _, l := range r.Layers {
		if l.Carries {
			layers = append(layers, string(l.Layer))
		}
	}
	return cmp.Or(strings.Join(layers, "+"), "none")
}

func (l LayerRow) String() string {
	answer := "no"
	if l.Carries {
		answer = "yes"
	}
	return strings.TrimSuffix(answer+": "+l.Note, ": ")
}
