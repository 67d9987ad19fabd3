package prove

import (
	"slices"
	"testing"

	"heeler/internal/prove/mockmodel"
)

func TestProgressNeverFallsAndEndsAtAll(t *testing.T) {
	var got []Progress
	m := newMeter("c", 2, func(p Progress) { got = append(got, p) })
	for range 2 { // the first run is made again
		for _, turn := range announced(make([]mockmodel.Turn, 3), func(percent int) { m.reach(0, percent) }) {
			if turn.Before != nil && turn.Before() {
				t.Error("an announcement would be sent to the client")
			}
		}
	}
	m.reach(1, 100)
	m.reach(0, 100)
	if want := []Progress{{"c", 0, 2, 0}, {"c", 0, 2, 12}, {"c", 0, 2, 25}, {"c", 0, 2, 37}, {"c", 1, 2, 87}, {"c", 2, 2, 100}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
