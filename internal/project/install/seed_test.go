package install

import (
	"testing"

	"heeler/internal/settings"
)

func TestSeedBecomesTheUsers(t *testing.T) {
	seed := keyEntry("a.json", "allow", settings.List{})
	seed.Seed = true

	t.Run("untouched, it goes again", func(t *testing.T) {
		r := newRepo(t, tree{})
		r.expectStates(r.sync(wanting(seed)), New)
		r.sync(wanting())
		r.expect(tree{})
	})
	t.Run("the user's own is no conflict", func(t *testing.T) {
		r := newRepo(t, tree{"a.json": `{"allow": ["x"]}`})
		r.expectStates(r.sync(forced(wanting(seed))), Current)
		r.sync(wanting())
		r.expect(tree{"a.json": `{"allow": ["x"]}`})
	})
	for name, between := range map[string][]Want{"filled, it stays": nil, "filled and synced, it stays": {wanting(seed)}} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, tree{})
			r.sync(wanting(seed))
			r.edit("a.json", "[]", `["x"]`)
			filled := r.get("a.json")
			for _, want := range between {
				r.expectStates(r.sync(want), Current)
			}
			r.sync(wanting())
			r.expect(tree{"a.json": filled})
		})
	}
}
