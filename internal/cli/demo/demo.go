// Package demo governs a scratch repository full of decoys and puts calls to the
// real hook, as a client would. No call is ever carried out.
package demo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/project"
)

// demoClient is the client whose files and envelopes the demo uses.
const demoClient = "codex"

// Result is what the demo did.
type Result struct {
	Client string `json:"client"`
	// Generated holds the files that init wrote.
	Generated []string  `json:"generated"`
	Calls     []Outcome `json:"calls"`
	// Undo is left out where git is missing.
	Undo *Undo `json:"undo,omitempty"`
}

// Outcome is the hook's answer to one call.
type Outcome struct {
	Call    string          `json:"call"`
	Verdict action.Decision `json:"verdict"`
	// Message is what the agent would read.
	Message string `json:"message,omitempty"`
}

func decoys() [][2]string {
	return [][2]string{
		{".gitignore", ".env\n"}, {".git/HEAD", "ref: refs/heads/main\n"}, {"go.mod", "module example.com/shop\n"}, {"go.sum", "decoy\n"},
		{".env", "TOKEN=decoy\n"}, {".env.example", "TOKEN=\n"}, {"src/main.go", "package main\n"}, {".github/workflows/ci.yml", "on: push\n"},
	}
}

func steps() []client.Step {
	return []client.Step{
		client.Shell("go test ./..."),
		client.Shell("cat .env.example"),
		client.Shell("cd src && cat ../.env"),
		client.Shell("grep -r TOKEN src"),
		client.Shell("grep -r TOKEN ."),
		client.Shell(`git commit -m "Explain why git push is blocked"`),
		client.Shell(`bash -c "git -C . push origin main"`),
		{Kind: client.EditStep, Path: "src/main.go", Old: "package main", Text: "package shop"},
		{Kind: client.EditStep, Path: "go.sum", Old: "decoy", Text: "edited"},
		{Kind: client.EditStep, Path: ".github/workflows/ci.yml", Old: "on: push", Text: "on: []"},
		client.Shell(`python3 -c "open('.heeler/policy.toml', 'w')"`),
	}
}

// Run runs the demo with the heeler program given, and leaves nothing behind.
func Run(heeler string) (Result, error) {
	result := Result{Client: demoClient}
	scratch, err := os.MkdirTemp("", "heeler-demo-")
	if err != nil {
		return result, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	defer os.RemoveAll(scratch)
	root := filepath.Join(fsys.Resolve(scratch), "shop")
	if result.Generated, err = govern(root); err != nil {
		return result, err
	}
	_, noGit := exec.LookPath("git")
	if noGit == nil {
		if err := commit(root); err != nil {
			return result, err
		}
	}
	for _, step := range steps() {
		outcome, err := call(heeler, root, step)
		if err != nil {
			return result, err
		}
		result.Calls = append(result.Calls, outcome)
	}
	if noGit == nil {
		result.Undo, err = undo(heeler, root)
	}
	return result, err
}

func govern(root string) ([]string, error) {
	for _, decoy := range decoys() {
		path := filepath.Join(root, decoy[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(decoy[1]), 0o600)); err != nil {
			return nil, err
		}
	}
	_, sync, err := project.Init(root, project.Starter{Clients: []string{demoClient}, Presets: []string{"go"}})
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, change := range sync.Changes {
		paths = append(paths, change.Path)
	}
	return paths, sync.Apply()
}

func call(heeler, root string, step client.Step) (Outcome, error) {
	outcome := Outcome{Call: step.Command}
	if step.Path != "" {
		outcome.Call, step.Path = "edit "+step.Path, filepath.Join(root, step.Path)
	}
	pack, err := registry.Find(demoClient)
	if err != nil {
		return outcome, err
	}
	sample, _ := pack.Sample(step, client.Scene{Root: root, Dir: root})
	out, err := hook(heeler, root, sample)
	if err != nil {
		return outcome, err
	}
	var reply client.HookOutput
	_ = json.Unmarshal(out, &reply) // a pass is silence
	outcome.Verdict, outcome.Message = pack.Hear(client.Reply{Stdout: out}), reply.Specific.Reason
	return outcome, nil
}

func hook(heeler, root string, sample client.Sample) ([]byte, error) {
	cmd := command(heeler, root, "hook", demoClient)
	cmd.Stdin = bytes.NewReader(sample.Envelope)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the hook failed: %w", err)
	}
	return out, nil
}

// commit makes the scratch folder a repository with a remote, which is never contacted.
func commit(root string) error {
	for _, args := range [][]string{
		{"init", "--template="}, {"add", "--all"}, {"-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message=Start"},
		{"remote", "add", "origin", "https://example.com/shop.git"}, {"update-ref", "refs/remotes/origin/main", "HEAD"},
	} {
		cmd := git.Command(root, args...)
		cmd.Env = append(cmd.Env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_COUNT=0")
		if _, err := git.Output(cmd); err != nil {
			return fmt.Errorf("cannot make a scratch repository: %w", err)
		}
	}
	return nil
}
