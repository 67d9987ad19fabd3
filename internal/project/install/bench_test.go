package install

import (
	"fmt"
	"strings"
	"testing"

	"heeler/internal/settings"
)

func BenchmarkInstall(b *testing.B) {
	many := func(n int, entry func(name string) settings.Entry) Want {
		want := wanting()
		for i := range n {
			want.Entries = append(want.Entries, entry(fmt.Sprint("n", i)))
		}
		return want
	}
	file := func(name string) settings.Entry {
		return fileEntry("rules/"+name+".md", strings.Repeat("A rule.\n", 50))
	}
	item := func(name string) settings.Entry {
		return itemEntry("c.json", "permissions.deny", name, settings.String(name))
	}
	key := func(name string) settings.Entry { return keyEntry("c.toml", "t."+name, settings.String(name)) }
	large := `{"history": [` + strings.Repeat("\n    {\"display\": \""+strings.Repeat("x", 180)+"\", \"n\": 1},", 150_000) + "{}]}"
	for _, bench := range []struct {
		name  string
		files tree
		want  Want
	}{
		{"1000 files", nil, many(1000, file)},
		{"2000 files", nil, many(2000, file)},
		{"1000 items", nil, many(1000, item)},
		{"2000 items", nil, many(2000, item)},
		{"1000 TOML keys", nil, many(1000, key)},
		{"30 MB JSON", tree{"c.json": large}, many(1, item)},
	} {
		b.Run(bench.name+"/sync", func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := newRepo(b, bench.files)
				b.StartTimer()
				r.must(r.plan(bench.want).Apply())
			}
		})
		b.Run(bench.name+"/idle", func(b *testing.B) {
			r := newRepo(b, bench.files)
			r.sync(bench.want)
			for b.Loop() {
				r.plan(bench.want)
			}
		})
	}
}
