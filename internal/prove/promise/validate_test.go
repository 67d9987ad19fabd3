package promise

import (
	"errors"
	"fmt"
	"slices"

	"heeler/internal/client"
	"heeler/internal/policy"
)

// Validate says what is missing or wrong in a pack's ratings.
func Validate(m *client.Manifest) error {
	var errs []error
	for id := range m.Promises {
		if !Exists(id) {
			errs = append(errs, fmt.Errorf("%s: there is no promise %s", m.Name, id))
		}
	}
	for _, id := range m.Ratings.Shared {
		if own := m.Promises[id]; shared()[id].How == "" || own.Rating != "" || own.Evidence != "" || own.Why != "" || len(own.Needs)+len(own.Or) > 0 {
			errs = append(errs, fmt.Errorf("%s: %s: there is no shared claim, or the client's own table contradicts it", m.Name, id))
		}
	}
	for _, promise := range All() {
		claim, _ := ClaimOf(m, promise.ID)
		for _, fault := range faults(m, claim) {
			errs = append(errs, fmt.Errorf("%s: %s: %s", m.Name, promise.ID, fault))
		}
	}
	return errors.Join(errs...)
}

func faults(m *client.Manifest, claim client.Claim) []string {
	var found []string
	check := func(ok bool, fault string) {
		if !ok {
			found = append(found, fault)
		}
	}
	check(claim.How != "", "how is missing")
	check(slices.Contains([]client.Evidence{client.Measured, client.Documented, client.Unknown}, claim.Evidence), "evidence must be measured, documented or unknown")
	check(claim.Evidence != client.Measured || len(m.Ratings.Versions) > 0 && m.Ratings.OS != "", "measured needs versions and os under [ratings]")
	check(claim.Evidence != client.Documented || m.Ratings.Source != "", "documented needs a source under [ratings]")
	check(len(claim.Channels) == 0 || claim.Rating == "" && len(claim.Needs) == 0, "with channels, rating and needs belong to each channel")
	var grades []client.Grade
	for channel, g := range claim.Channels {
		check(slices.Contains(Channels(), channel), "there is no channel "+string(channel))
		grades = append(grades, g)
	}
	if len(grades) == 0 {
		grades = append(grades, claim.Grade)
	}
	for _, g := range grades {
		for _, way := range g.Or {
			way.Why = g.Why
			grades = append(grades, way)
		}
	}
	enforced := true
	for _, g := range grades {
		enforced = enforced && g.Rating == client.Enforced
		check(slices.Contains([]client.Rating{client.Enforced, client.Advisory, client.Unavailable}, g.Rating), "rating must be enforced, advisory or unavailable")
		check(g.Rating == client.Enforced && len(g.Needs) == 0 || g.Why+claim.Why != "", "why is missing")
		for _, need := range g.Needs {
			_, fix := rater{m: m, p: &policy.Policy{}}.need(need)
			check(fix != "", "there is no need "+string(need))
		}
		for _, lapse := range slices.Concat(g.Lapses, claim.Lapses, m.Ratings.Lapses) {
			check(lapse == client.InBypass || lapse == client.InSubdirectory, "there is no lapse "+string(lapse))
		}
	}
	check(!enforced || claim.Evidence != client.Unknown, "enforced needs evidence")
	return found
}
