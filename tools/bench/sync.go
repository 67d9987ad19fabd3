package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client/registry"
)

const ruleBody = "# Area %d\n\n- Keep handlers thin, and put logic in the service.\n- Every change here needs a test.\n- Never log personal data.\n"

// clean returns a function that takes away all that a tool has generated. It is
// moved, not deleted: some file systems are slow to create files just after many
// were deleted, which no first run meets.
func (b *bench) clean(root string, sources ...string) func() {
	return func() {
		aside := must(os.MkdirTemp(b.scratch, "aside-"))
		for _, entry := range must(os.ReadDir(root)) {
			if !slices.Contains(append(sources, ".git", "README.md"), entry.Name()) {
				must(0, os.Rename(filepath.Join(root, entry.Name()), filepath.Join(aside, entry.Name())))
			}
		}
		for _, own := range []string{"lock.json", "README.md"} {
			must(0, os.RemoveAll(filepath.Join(root, ".heeler", own)))
		}
	}
}

// ours returns a first sync, a second one and a check, for all clients.
func (b *bench) ours(rules int) (first, again, check *subject) {
	project := func(kind string) string {
		name := fmt.Sprint(kind, rules)
		b.write(name+"/.heeler/policy.toml", "version = 2\nclients = [\""+strings.Join(registry.Names(), `", "`)+"\"]\n")
		for i := range rules {
			b.write(fmt.Sprintf("%s/.heeler/rules/area-%d.md", name, i), fmt.Sprintf("---\npaths: [\"src/area%d/**\"]\n---\n"+ruleBody, i, i))
			b.write(fmt.Sprintf("%s/src/area%d/main.go", name, i), "")
		}
		return b.repository(name)
	}
	fresh, synced := project("fresh"), project("synced")
	command := func(what, dir, verb, want string) *subject {
		return &subject{name: fmt.Sprintf("%s, %d rules", what, rules), dir: dir, args: []string{b.heeler, verb}, want: want}
	}
	b.once(command("", synced, "sync", "create"))
	tool("git", "-C", synced, "add", "--all")
	first = command("First `sync`", fresh, "sync", "create")
	first.prepare = b.clean(fresh, ".heeler", "src")
	return first, command("`sync` again", synced, "sync", "up to date"), command("`check`", synced, "check", "match it")
}

// theirs returns rulesync's first run and a second one, for three clients.
func (b *bench) theirs(rules int) (first, again *subject) {
	generate := func(name, title string) *subject {
		b.write(name+"/.rulesync/rules/root.md", "---\nroot: true\ntargets: [\"*\"]\n---\n# Project\n")
		for i := range rules {
			b.write(fmt.Sprintf("%s/.rulesync/rules/area-%d.md", name, i),
				fmt.Sprintf("---\nroot: false\ntargets: [\"*\"]\ndescription: Area\nglobs: [\"src/area%d/**\"]\n---\n"+ruleBody, i, i))
		}
		return &subject{name: fmt.Sprintf("%s, %d rules", title, rules), dir: b.repository(name),
			args: []string{b.peer("rulesync"), "generate", "--targets", "claudecode,codexcli,cursor", "--features", "rules"}}
	}
	first, again = generate("peer-fresh", "First rulesync"), generate("peer-again", "rulesync again")
	first.prepare, first.want = b.clean(first.dir, ".rulesync"), "area-1"
	return first, again
}

func (b *bench) sync() {
	first, again, check := b.ours(200)
	peerFirst, peerAgain := b.theirs(200)
	bigFirst, bigAgain, bigCheck := b.ours(2000)
	b.measure(9, first, again, check, peerFirst, peerAgain, bigFirst, bigAgain, bigCheck)

	b.target("first rulesync against a first sync", peerFirst.ms/first.ms, "x", false, 20)
	b.target("rulesync again against sync again", peerAgain.ms/again.ms, "x", false, 20)
	b.target("rulesync again against check", peerAgain.ms/check.ms, "x", false, 20)
	b.target("time for ten times the rules", max(bigFirst.ms/first.ms, bigAgain.ms/again.ms, bigCheck.ms/check.ms), "x", true, 10)
	b.target("memory for ten times the rules", max(bigFirst.mb/first.mb, bigAgain.mb/again.mb, bigCheck.mb/check.mb), "x", true, 10)
}
