package install

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"heeler/internal/settings"
)

// shapes are the ways in which one file can hold many entries.
var shapes = []struct {
	name  string
	entry func(name string, v settings.Value) settings.Entry
}{
	{"TOML keys", func(name string, v settings.Value) settings.Entry { return keyEntry("c.toml", "t."+name, v) }},
	{"TOML top-level keys", func(name string, v settings.Value) settings.Entry { return keyEntry("c.toml", name, v) }},
	{"TOML keys with a table each", func(name string, v settings.Value) settings.Entry { return keyEntry("c.toml", "t."+name+".k", v) }},
	{"TOML tables with comments", func(name string, v settings.Value) settings.Entry {
		e := keyEntry("c.toml", "t."+name, settings.Table{{Name: "list", Value: settings.List{v}}})
		e.Comment = "Heeler's"
		return e
	}},
	{"JSON keys", func(name string, v settings.Value) settings.Entry { return keyEntry("c.json", "t."+name, v) }},
	{"JSON keys with an object each", func(name string, v settings.Value) settings.Entry { return keyEntry("c.json", "t."+name+".k", v) }},
	{"JSON items", func(name string, v settings.Value) settings.Entry { return itemEntry("c.json", "t.list", name, v) }},
}

// life returns the wants that add n entries in no order, change them and remove them.
func life(n int, entry func(string, settings.Value) settings.Entry) []Want {
	wants := []Want{wanting(), wanting(), wanting()}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		for age := range 2 {
			wants[age].Entries = append(wants[age].Entries, entry(fmt.Sprint("n", i), settings.Int(2*i+age)))
		}
	}
	return wants
}

// Reading a file again after each edit shows in the bytes that are allocated.
func TestEditsAllocateInProportion(t *testing.T) {
	for _, shape := range shapes {
		allocated := func(n int) float64 {
			r, wants := newRepo(t, nil), life(n, shape.entry)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for _, want := range wants {
				r.must(r.plan(want).Apply())
			}
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if times := allocated(800) / allocated(100); times > 12 {
			t.Errorf("%s: 8 times as many take %.0f times the memory", shape.name, times)
		}
	}
}

func BenchmarkEdits(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{1000, 4000, 16000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				r, wants := newRepo(b, nil), life(n, shape.entry)
				for b.Loop() {
					for _, want := range wants {
						r.must(r.plan(want).Apply())
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/entry")
			})
		}
	}
}
