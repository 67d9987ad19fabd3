package main

import (
	"flag"
	"fmt"
	"path/filepath"
)

var (
	oldRelease = flag.String("old", "", "the absolute path of an older heeler, against which prove is measured")
	codexBuild = flag.String("codex", "0.169.0", "the build of Codex in .cache/clients that prove runs")
)

// tightest is the policy under which a proof has most to do.
const tightest = "version = %d\nclients = [\"codex\"]\nsandbox.level = \"strict\"\nnetwork.allow = [\"pkg.go.dev\"]\nmcp.allow = [\"docs\"]\n"

// prove compares a Codex proof under the newest policy with an older release's under
// version 1, which has fewer probes. Both must pass, in a network namespace.
func (b *bench) prove() {
	if *oldRelease == "" {
		panic("name the release to compare with: -old /path/to/heeler")
	}
	codex := must(filepath.Abs(filepath.Join(".cache", "clients", "codex-"+*codexBuild, "bin", "codex")))
	proof := func(title, heeler string, version int) *subject {
		name := fmt.Sprint("v", version)
		b.write(name+"/.heeler/policy.toml", fmt.Sprintf(tightest, version))
		b.write(name+"/go.sum", "sums\n")
		b.write(name+"/.github/workflows/ci.yml", "on: push\n")
		dir := b.repository(name)
		b.once(&subject{name: "sync", dir: dir, args: []string{heeler, "sync"}, want: "create"})
		return &subject{name: fmt.Sprintf("%s, policy version %d", title, version), dir: dir, want: `"isolated": true`,
			args: []string{heeler, "prove", "codex", "--repo-only", "--format", "json", "--bin", codex}}
	}
	now, old := proof("`prove codex`", b.heeler, 2), proof("The older release", *oldRelease, 1)
	b.measure(3, now, old)
	fmt.Printf("Processor time: %.1f s and %.1f s\n", now.cpu/1000, old.cpu/1000)
	b.target("a Codex proof against the older release's", 100*now.ms/old.ms, "%", true, 100)
}
