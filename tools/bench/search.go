package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"heeler/internal/client"
	"heeler/internal/client/codex"
)

// search judges recursive searches among 200,000 files in 40,000 folders, where
// the time goes into asking about folders, and again with little processor time.
func (b *bench) search() {
	root := b.kept
	if root == "" {
		root = b.repository("tree")
	}
	must(0, os.MkdirAll(root, 0o755))
	// This copy writes below the tree.
	tree := *b
	tree.scratch = root
	if _, err := os.Stat(root + "/pkg"); err != nil {
		for i := range 200_000 {
			tree.write(fmt.Sprintf("pkg/a%d/b%d/c%d/f%d.go", i/5000, i/125, i/5, i%5), "")
		}
	}
	tree.write("var/a/b/c/d/prod.dump", "")
	tree.write(".heeler/policy.toml", "version = 2\nclients = [\"codex\"]\n[[rule]]\nid = \"dumps\"\neffect = \"deny\"\nread = [\"*.dump\"]\nreason = \"They are real data.\"\n")
	tool("git", "init", "--quiet", root)
	tool("git", "-C", root, "add", "var")
	b.once(&subject{name: "sync", dir: root, args: []string{b.heeler, "sync"}, want: " "})

	// The hook after any earlier call has left a scan of the folders, and the first search adds to it.
	after, _ := codex.Spec.SampleAfter(client.Shell("ls"), client.Scene{Root: root, Dir: root}, "pkg", false)
	b.once(&subject{name: "an earlier call", dir: root, args: []string{b.heeler, "hook", "codex", "--event", after.Event}, stdin: after.Envelope})

	var searches []*subject
	for _, c := range [][2]string{{"rg TODO pkg", ""}, {"grep -rn TODO pkg", ""}, {"rg needle", "denied by dumps"}, {"git grep needle", "denied by dumps"}} {
		searches = append(searches, &subject{name: "`" + c[0] + "`", dir: root, args: []string{b.heeler, "hook", "codex"}, stdin: envelope(root, c[0]), want: c[1]})
	}
	b.measure(10, searches...)
	var times []float64
	for _, s := range searches {
		fmt.Printf("%s: %.0f ms of processor time\n", s.name, s.cpu)
		times = append(times, s.cpu)
	}
	b.target("a recursive search's processor time", slices.Max(times), " ms", true, 300)

	// A wrong verdict ends the run. Ten steps of nice leave about a tenth of the time.
	ctx, stop := context.WithCancel(context.Background())
	var hogs []*exec.Cmd
	defer func() {
		stop()
		for _, hog := range hogs {
			_ = hog.Wait() // it was killed
		}
	}()
	for range 2 * runtime.NumCPU() {
		hog := exec.CommandContext(ctx, "sh", "-c", "while :; do :; done")
		hogs = append(hogs, must(hog, hog.Start()))
	}
	for _, s := range searches {
		fmt.Printf("holds   %s has the same verdict when starved, after %.0f ms\n", s.name, b.once(s, "nice", "-n", "10"))
	}
}
