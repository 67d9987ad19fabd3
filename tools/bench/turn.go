package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"heeler/internal/client"
	"heeler/internal/client/claudecode"
	"heeler/internal/client/codex"
	"heeler/internal/guard/confine"
)

// turnCall is one of a turn's calls. Codex reads and searches through the shell.
type turnCall struct {
	step client.Step
	// command does the same in a shell, and shows must be in the output.
	command, shows string
}

const (
	turnSecret = "plum7Tr33" + "harbour9Lantern"
	turnRounds = 9
	// thinking is the pause after a call that writes. A model takes longer, and a file
	// that has only just changed is read again.
	thinking = 60 * time.Millisecond
)

// typicalTurn has the proportions of the 9,077 recorded calls: 7 reads, 4 edits, 2
// searches of content and 1 of names, and 6 shell commands, of which 4 run unseen code.
func typicalTurn(root string) []turnCall {
	file := func(n int) string { return fmt.Sprintf("src/a%d/b%d/file%d.go", n/1000, n/10, n) }
	read := func(n int) turnCall {
		return turnCall{client.Step{Kind: client.ReadStep, Path: filepath.Join(root, file(n))}, "sed -n '1,200p' " + file(n), "compute"}
	}
	edit := func(n int) turnCall {
		return turnCall{step: client.Step{Kind: client.EditStep, Path: filepath.Join(root, file(n)), Old: "// old", Text: "// new"}}
	}
	search := func(dir string) turnCall {
		return turnCall{client.Step{Kind: client.SearchStep, Text: "compute", Path: filepath.Join(root, dir)}, "rg -n compute " + dir, "compute"}
	}
	shell := func(command, shows string) turnCall { return turnCall{client.Shell(command), command, shows} }
	tests := shell("go test ./... 2>&1 | tail -n 40", "heeler-decoy")
	return []turnCall{
		{client.Own("Glob", "pattern", "src/**/*.go"), "rg --files -g '*.go' src", "compute"}, search("."), read(10), read(520), read(1030), search("src/a1"),
		shell("git log --oneline -5", "Bench"), read(1540), edit(10), edit(520), tests, read(750), read(1260), edit(1030), tests, edit(1540),
		shell("./scripts/lint.sh", "heeler-decoy"), read(10), shell("git diff -- "+file(10), "diff"), shell("git add src/a0/b52 src/a1/b103", ""),
	}
}

// cost is time on the clock, and that of the processors, in milliseconds.
type cost struct{ clock, cpu float64 }

// sums holds the costs of one turn, by the names of its rows.
type sums map[string]cost

func (t sums) add(c cost, rows ...string) {
	for _, row := range rows {
		t[row] = cost{t[row].clock + c.clock, t[row].cpu + c.cpu}
	}
}

// The rows that are not those of a hook's event.
const (
	confinementRow = "Confinement: the shell, less the bare one"
	heelerRow      = "**All of Heeler**"
	floorRow       = "The same hook lines, with an empty Go program for Heeler"
	peerRow        = "**cc-safety-net, all 20 calls**"
	peerShellRow   = "cc-safety-net, shell calls alone"
)

// session plays a client's part in one conversation.
type session struct {
	*bench
	spec       *client.Spec
	root, peer string
	env        []string
	// lines holds the project's and the user's hook lines, by event.
	lines map[string][]string
	// entry is what a shell command starts with, and entryEnv its variables.
	entry    string
	entryEnv []string
	rows     []string
	sums     sums
}

// turn times all that Heeler does in a turn of 20 calls, with everything on.
func (b *bench) turn() {
	peer := b.peer("cc-safety-net")
	b.build("empty/heeler", b.write("empty/main.go", "package main\n\nfunc main() {}\n"))
	// The stand-ins take the same short time confined and bare, so that the difference shows.
	for name, text := range map[string]string{"go": "cat src/a0/b0/file0.go .env", "rg": "cat src/a0/b0/file0.go"} {
		must(0, os.Chmod(b.write("stubs/"+name, "#!/bin/sh\n"+text+"\n"), 0o755))
	}
	for size := range strings.SplitSeq(b.files, ",") {
		files := must(strconv.Atoi(size))
		if files < 2000 || files > 20_000 {
			continue // the turn needs the smaller tree's files, and has no target beyond the larger
		}
		name := "turn" + size
		root := b.tree(name, files)
		b.write(name+"/.env", "PORT=3000\nAPI_TOKEN="+turnSecret+"\n")
		b.write(name+"/.heeler/policy.toml", "version = 2\nclients = [\"claude-code\", \"codex\"]\npresets = [\"go\"]\n")
		must(0, os.Chmod(b.write(name+"/scripts/lint.sh", "#!/bin/sh\ncat .env\n"), 0o755))
		b.once(&subject{name: "trust", dir: root, args: []string{"sh", "-c", "heeler sync && heeler trust --yes"}, want: "first checkpoint"})
		for _, spec := range []*client.Spec{claudecode.Spec, codex.Spec} {
			b.session(spec, root, peer).report(files)
		}
	}
}

func (b *bench) session(spec *client.Spec, root, peer string) *session {
	home := filepath.Join(b.scratch, "home")
	s := &session{bench: b, spec: spec, root: root, peer: peer, lines: map[string][]string{}, sums: sums{}}
	envFile := b.write("claude-env.sh", "")
	s.env = []string{"HOME=" + home, "PATH=" + strings.Join([]string{filepath.Dir(b.heeler), filepath.Join(b.scratch, "stubs"), os.Getenv("PATH")}, ":")}
	if spec == claudecode.Spec {
		s.env, s.entry = append(s.env, "CLAUDE_PROJECT_DIR="+root, "CLAUDE_ENV_FILE="+envFile), ". "+confine.Quote(envFile)+"\n"
	} else {
		s.entryEnv = []string{"SHLVL=2", "BASH_ENV=" + confine.Store{State: filepath.Join(home, ".local", "state", "heeler")}.Script(spec)}
	}
	for _, dir := range []string{root, home} {
		var file struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
		must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, spec.Hooks.File))), &file))
		for event, groups := range file.Hooks {
			s.lines[event] = append(s.lines[event], groups[0].Hooks[0].Command)
		}
	}
	s.fire("SessionStart", s.envelope("SessionStart"), "Heeler")
	return s
}

func (s *session) report(files int) {
	s.play() // it warms the caches
	turns := make([]sums, turnRounds)
	for i := range turns {
		turns[i] = s.play()
	}
	fmt.Printf("| %s, %d files, median of %d turns | On the clock | Processor time |\n|---|---|---|\n", s.spec.Short, files, turnRounds)
	medians := sums{}
	for _, row := range append(s.rows, heelerRow, floorRow, peerRow, peerShellRow) {
		var clock, cpu []float64
		for _, turn := range turns {
			clock, cpu = append(clock, turn[row].clock), append(cpu, turn[row].cpu)
		}
		medians[row] = cost{slices.Sorted(slices.Values(clock))[turnRounds/2], slices.Sorted(slices.Values(cpu))[turnRounds/2]}
		fmt.Printf("| %s | %.0f ms | %.0f ms |\n", row, medians[row].clock, medians[row].cpu)
	}
	fmt.Println()
	// The peer's plugin has no matcher, and it judges file tools too, so it gets every call.
	share, limit := 100*medians[heelerRow].clock/medians[peerRow].clock, 100.0
	if files < 20_000 {
		limit = 33.3
	}
	s.target(fmt.Sprintf("a turn in %s among %d files, against cc-safety-net", s.spec.Short, files), share, "%", true, limit)
	fmt.Println()
}

// play runs one turn, and puts the files back.
func (s *session) play() sums {
	s.sums, s.rows = sums{}, nil
	records := func() int {
		return len(must(filepath.Glob(filepath.Join(s.scratch, "home", ".local", "state", "heeler", "checkpoints", "*", "records", "*"))))
	}
	before := records()
	s.note("The prompt", s.fire("UserPromptSubmit", s.envelope("UserPromptSubmit"), ""))
	for i, call := range typicalTurn(s.root) {
		s.call(i, call)
	}
	s.note("The turn's end", s.fire("Stop", s.envelope("Stop"), ""))
	if taken := records() - before; taken != 2 {
		panic(fmt.Sprintf("a turn took %d checkpoints in place of 2", taken))
	}
	// Redaction is on, or this would pass.
	sample, _ := s.spec.SampleAfter(client.Shell("cat app.log"), client.Scene{Root: s.root, Dir: s.root}, turnSecret, false)
	s.fire(sample.Event, sample.Envelope, "[heeler:redacted API_TOKEN]")
	tool("git", "-C", s.root, "checkout", "--quiet", "HEAD", "--", "src")
	time.Sleep(thinking)
	return s.sums
}

func (s *session) call(i int, call turnCall) {
	if s.spec == codex.Spec && call.command != "" {
		call.step = client.Shell(call.command)
	}
	note := func(row string, c cost) {
		if s.list {
			row = fmt.Sprintf("%d, %s %s: %s", i+1, call.step.Kind, call.command, row)
		}
		s.note(row, c)
	}
	scene, isShell := client.Scene{Root: s.root, Dir: s.root}, call.step.Kind == client.ShellStep
	sample, _ := s.spec.Sample(call.step, scene)
	_, took := s.run(sample.Envelope, nil, []string{s.peer, "hook", "-cc"})
	s.sums.add(took, append(client.If(isShell, peerShellRow), peerRow)...)
	note("Before each call", s.fire("PreToolUse", sample.Envelope, ""))

	output := string(must(os.ReadFile(filepath.Join(s.root, "src/a0/b0/file0.go"))))
	switch {
	case isShell:
		_, bare := s.run(nil, nil, []string{"bash", "-c", call.command})
		output, took = s.run(nil, s.entryEnv, []string{"bash", "-c", s.entry + call.command})
		if !strings.Contains(output, call.shows) || strings.Contains(output, turnSecret) {
			panic(fmt.Sprintf("`%s` gave:\n%s", call.command, output))
		}
		note(confinementRow, cost{took.clock - bare.clock, took.cpu - bare.cpu})
	case call.step.Kind == client.EditStep:
		must(0, os.WriteFile(call.step.Path, fmt.Appendf(must(os.ReadFile(call.step.Path)), "// %d\n", time.Now().UnixNano()), 0o644))
	}
	sample, _ = s.spec.SampleAfter(call.step, scene, output, false)
	note("After each call", s.fire(sample.Event, sample.Envelope, ""))
	if s.lines["PostToolBatch"] != nil {
		note("After each batch, of one call", s.fire("PostToolBatch", s.envelope("PostToolBatch"), ""))
	}
	if call.step.Kind == client.EditStep || isShell {
		time.Sleep(thinking)
	}
}

func (s *session) note(row string, c cost) {
	if !slices.Contains(s.rows, row) {
		s.rows = append(s.rows, row)
	}
	s.sums.add(c, row, heelerRow)
}

func (s *session) envelope(event string) []byte {
	return client.Object("hook_event_name", event, "session_id", "sample", "cwd", s.root, "permission_mode", "default", "source", "startup")
}

// fire runs an event's hook lines side by side, as both clients do. Without want they must say
// nothing, but for a path-bound rule, and are part of the turn.
func (s *session) fire(event string, envelope []byte, want string) cost {
	var commands [][]string
	for _, line := range s.lines[event] {
		commands = append(commands, []string{"/bin/sh", "-c", line})
	}
	output, took := s.run(envelope, nil, commands...)
	if len(commands) == 0 || !strings.Contains(output, want) || want == "" && output != "" && !strings.Contains(output, "rule `preset-go` applies") {
		panic(fmt.Sprintf("%d hooks answered %s with:\n%s", len(commands), envelope, output))
	}
	if want == "" {
		_, floor := s.run(envelope, []string{"PATH=" + filepath.Join(s.scratch, "bin", "empty")}, commands...)
		s.sums.add(floor, floorRow)
	}
	return took
}

// run starts the commands together and waits for all. Each must succeed.
func (s *session) run(stdin []byte, env []string, commands ...[]string) (output string, took cost) {
	running, outputs := make([]*exec.Cmd, len(commands)), make([]bytes.Buffer, len(commands))
	start := time.Now()
	for i, args := range commands {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.root, slices.Concat(s.env, env), bytes.NewReader(stdin), &outputs[i], &outputs[i]
		running[i] = must(cmd, cmd.Start())
	}
	for i, cmd := range running {
		if err := cmd.Wait(); err != nil {
			panic(fmt.Sprintf("%s: %v\n%s", cmd, err, &outputs[i]))
		}
		output += outputs[i].String()
		took.cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds() * 1000
	}
	took.clock = time.Since(start).Seconds() * 1000
	return output, took
}
