// Package promise is the catalogue of what Heeler promises a team, and works out
// how far each promise is kept for one client under one policy. A pack claims;
// this package applies the policy to the claim; package prove measures it.
//
// The ids follow the capability matrix of the Koolie project.
package promise

import (
	"cmp"
	_ "embed" // for the catalogue and the shared claims
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"heeler/internal/client"
)

// Promise is one row of the matrix.
type Promise struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Core promises need a sign-off where they are not enforced.
	Core bool `json:"core"`
	// Scope says what the promise does not cover, on any client.
	Scope string `json:"scope,omitempty"`
	// Rules are the built-in rules that the promise rests on, so that an
	// exception to one of them weakens it.
	Rules []string `json:"-"`
}

var (
	//go:embed catalogue.toml
	catalogueText string
	//go:embed shared.toml
	sharedText string

	catalogue = decodeOnce[[]Promise](catalogueText)
	shared    = decodeOnce[map[string]client.Claim](sharedText)
)

// decodeOnce returns a function that decodes the key "promise" of an embedded
// file when first called. The tests call it, so its panic never reaches a user.
func decodeOnce[T any](text string) func() T {
	return sync.OnceValue(func() T {
		var file struct{ Promise T }
		if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
			panic("embedded promises: " + err.Error())
		}
		return file.Promise
	})
}

// All returns the catalogue, in the order of the matrix.
func All() []Promise { return slices.Clone(catalogue()) }

// ClaimOf returns what a client claims of a promise. A shared claim is laid
// under the client's own, and was measured only if the client can be.
func ClaimOf(m *client.Manifest, id string) (client.Claim, bool) {
	own, stated := m.Promises[id]
	claim, known := shared()[id]
	if !known || !slices.Contains(m.Ratings.Shared, id) {
		return own, stated
	}
	if claim.Evidence == client.Measured && len(m.Ratings.Versions) == 0 {
		claim.Evidence = client.Documented
	}
	claim.How = cmp.Or(own.How, claim.How)
	claim.Lapses = slices.Concat(claim.Lapses, own.Lapses)
	claim.Conditions = slices.Concat(claim.Conditions, own.Conditions)
	channels := map[client.Channel]client.Grade{}
	for channel, grade := range claim.Channels {
		// A further way to enforced rests on events that only a run of the client shows.
		if len(m.Ratings.Versions) == 0 {
			grade.Or = nil
		}
		channels[channel] = grade
	}
	maps.Copy(channels, own.Channels)
	claim.Channels = channels
	return claim, true
}

// Exists reports whether there is a promise with the id.
func Exists(id string) bool {
	return slices.ContainsFunc(catalogue(), func(p Promise) bool { return p.ID == id })
}
