// Bench times whole runs of heeler beside an empty Go program and its peers,
// and says whether each target holds. Run it at the root of the source tree, on
// a quiet Unix machine with Node.js:
//
//	go run ./tools/bench guard|sync|trust|status|replay|confine|redact
//	go run ./tools/bench search [-tree DIR]
//	go run ./tools/bench undo|turn [-files 2000,20000] [-list]
//	go run ./tools/bench restore
//	go run ./tools/bench prove -old BINARY [-codex 0.169.0]
//
// It installs the peers into .cache/peers. Two more suites count what the
// built-in rules stop; the second leaves out the labelled calls:
//
//	go run ./tools/bench harm|sessions [-list] [-only PROJECT] [-sessions DIR] [-heeler BINARY]
//
// It exits 1 if a target is missed.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const peerVersions = "cc-safety-net@2.4.5 rulesync@17.0.0 @anthropic-ai/sandbox-runtime@0.0.84"

// tirith is a compiled peer, whose package is for one platform.
const tirith = "@sheeki03/tirith-linux-x64@0.4.2"

// bench is one run, in a scratch folder.
type bench struct {
	scratch, heeler, peers string
	missed, list           bool
	// cases is the folder of recorded conversations, and only a part of a project's name.
	cases, only string
	// files lists the sizes of the trees for checkpoints.
	files string
	// kept is a folder in which the tree for searches stays between runs.
	kept string
}

func main() {
	suites := map[string]func(*bench){"guard": (*bench).guard, "search": (*bench).search, "sync": (*bench).sync, "prove": (*bench).prove, "trust": (*bench).trust, "status": (*bench).status, "replay": (*bench).replay, "confine": (*bench).confine, "redact": (*bench).redact, "undo": (*bench).undo, "turn": (*bench).turn, "restore": (*bench).restore, "harm": (*bench).harm, "sessions": (*bench).sessions}
	b := &bench{}
	flag.BoolVar(&b.list, "list", false, "list every stop in the conversations, or every event of a turn")
	flag.StringVar(&b.only, "only", "", "replay only the projects with this in their name")
	flag.StringVar(&b.cases, "sessions", "../shared/cases/sessions", "the folder of recorded conversations")
	flag.StringVar(&b.files, "files", "2000,20000,200000", "the sizes of the trees for undo and turn")
	flag.StringVar(&b.kept, "tree", "", "the absolute path of an empty folder in which search keeps its tree")
	flag.StringVar(&b.heeler, "heeler", "", "the absolute path of a binary to measure instead of this tree's")
	if len(os.Args) < 2 || suites[os.Args[1]] == nil || flag.CommandLine.Parse(os.Args[2:]) != nil || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: go run ./tools/bench guard|search|sync|prove|trust|status|replay|confine|redact|undo|restore|turn|harm|sessions [flags]")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if !b.run(suites[os.Args[1]]) {
		os.Exit(1)
	}
}

func (b *bench) run(suite func(*bench)) (ok bool) {
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Fprintln(os.Stderr, "bench:", failure)
		}
	}()
	scratch := must(os.MkdirTemp("", "heeler-bench-"))
	defer os.RemoveAll(scratch)
	b.scratch, b.peers = scratch, must(filepath.Abs(".cache/peers"))
	if b.heeler == "" {
		b.heeler = b.build("heeler", "./cmd/heeler")
	}
	suite(b)
	return !b.missed
}

// must ends the run on an error: nothing here could go on after one.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tool(program string, args ...string) {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", program, err, out))
	}
}

func (b *bench) build(name, source string) string {
	binary := filepath.Join(b.scratch, "bin", name)
	tool("go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, source)
	return binary
}

// peer installs the peers, and returns the program of one.
func (b *bench) peer(name string) string {
	b.install(peerVersions)
	return filepath.Join(b.peers, "node_modules", ".bin", name)
}

func (b *bench) install(packages string) {
	tool("sh", "-c", `npm install --prefix "$0" --ignore-scripts --save-exact --no-audit --no-fund --loglevel=error `+packages, b.peers)
}

// write makes a file below the scratch folder, and returns its path.
func (b *bench) write(path, text string) string {
	path = filepath.Join(b.scratch, path)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	return must(path, os.WriteFile(path, []byte(text), 0o644))
}

// repository makes a git repository below the scratch folder.
func (b *bench) repository(name string) string {
	root := filepath.Dir(b.write(name+"/README.md", "# Bench\n"))
	tool("git", "init", "--quiet", root)
	return root
}

// target prints whether a figure is within its bounds.
func (b *bench) target(what string, got float64, unit string, atMost bool, limit float64) {
	bound, verdict := "at least", "holds"
	if atMost {
		bound = "at most"
	}
	if atMost && got > limit || !atMost && got < limit {
		verdict, b.missed = "MISSED", true
	}
	fmt.Printf("%-6s  %s: %.1f%s, %s %g\n", verdict, what, got, unit, bound, limit)
}
