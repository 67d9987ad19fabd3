package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// trust compares the first trust on a workstation with the 240th, on Codex under
// strict, which writes the most. The checkouts are clones of one project, so that
// their paths share one table.
func (b *bench) trust() {
	const checkouts = 240
	for _, version := range []int{1, 2} {
		name := fmt.Sprint("v", version)
		b.write(name+"/origin/.heeler/policy.toml", fmt.Sprintf("version = %d\nclients = [\"codex\"]\nsandbox.level = \"strict\"\n", version))
		b.write(name+"/origin/go.sum", "")
		b.write(name+"/origin/.github/workflows/ci.yml", "")
		origin, home := b.repository(name+"/origin"), filepath.Join(b.scratch, "home")
		b.once(&subject{name: "sync", dir: origin, args: []string{b.heeler, "sync"}, want: "create"})
		tool("git", "-C", origin, "add", "--all")
		clone := func(n int, title string) *subject {
			dir := filepath.Join(b.scratch, name, fmt.Sprint("clone-", n))
			tool("cp", "-R", origin, dir)
			return &subject{name: fmt.Sprintf("%s `trust`, version %d", title, version), dir: dir, args: []string{b.heeler, "trust", "--yes"}, want: "Done"}
		}
		// Each run starts from a copy of the home folder as it is now.
		from := func(s *subject) *subject {
			saved := s.dir + "-home"
			tool("cp", "-a", home, saved)
			s.prepare = func() {
				must(0, os.RemoveAll(home))
				tool("cp", "-a", saved, home)
			}
			return s
		}
		must(0, os.RemoveAll(home))
		must(0, os.Mkdir(home, 0o700))
		first := from(clone(1, "First"))
		b.once(first)
		for n := 2; n < checkouts; n++ {
			b.once(clone(n, "Another"))
		}
		// The other checkouts' checkpoints play no part, and are slow to copy.
		must(0, os.RemoveAll(filepath.Join(home, ".local", "state", "heeler", "checkpoints")))
		last := from(clone(checkouts, "240th"))
		b.measure(9, first, last)
		fmt.Printf("Processor time: %.1f ms and %.1f ms\n", first.cpu, last.cpu)
		b.target(fmt.Sprintf("the 240th trust against the first, version %d", version), max(last.ms/first.ms, last.cpu/first.cpu), "x", true, 3)
	}
}
