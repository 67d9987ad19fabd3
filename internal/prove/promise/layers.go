package promise

import (
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
)

// weighSource lowers a promise that the policy only observes, or that rests on
// files in a repository which has none.
func (r rater) weighSource(row *Row) {
	among := func(ids string) bool { return slices.Contains(strings.Fields(ids), row.ID) }
	if row.Rating == client.Unavailable {
		return
	}
	if r.p.Observe && among("B2 B3 B4 B5 B6 B7 B8 B9 B10 H2 H4 A1 M2 M6 M7 X1") {
		row.lower("The policy only observes.", "remove observe")
	} else {
		for _, id := range slices.DeleteFunc(slices.Clone(row.Rules), func(id string) bool { return !r.p.Observes(id) }) {
			row.lower(fmt.Sprintf("The rule %s is only observed.", id), "remove observe")
		}
	}
	if r.p.Outer() && among("R1 R2 R3 R4 R6 S1 S2 S3 S4 B1 B8 H3 A1 M1") {
		row.lower("It rests on files that Heeler generates in a repository.", "run `heeler init`")
	}
}

// lower makes a row advisory on every channel.
func (row *Row) lower(why, fix string) {
	row.open(client.Advisory, why, fix)
	for i := range row.Channels {
		if row.Channels[i].Rating == client.Enforced {
			row.Channels[i].Rating = client.Advisory
		}
	}
}
