// Package demo governs a scratch repository that holds a made-up secret, and puts
// calls to the real hook as a client would. The only call that is carried out is a
// script that prints that secret's file.
package demo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
)

// demoClient is the client whose files and envelopes the demo uses.
const demoClient = "codex"

// Result is what the demo did.
type Result struct {
	Client string `json:"client"`
	// Generated holds the files that init wrote.
	Generated []string  `json:"generated"`
	Calls     []Outcome `json:"calls"`
	Script    Script    `json:"script"`
	// Undo is left out where git is missing.
	Undo *Undo `json:"undo,omitempty"`
}

// Outcome is the hook's answer to one call.
type Outcome struct {
	Call    string          `json:"call"`
	Verdict action.Decision `json:"verdict"`
	// Message is what the agent would read.
	Message string `json:"message,omitempty"`
	// Brief is set for the calls that the short form shows.
	Brief bool `json:"-"`
}

type example struct {
	step  client.Step
	brief bool
}

func examples() []example {
	return []example{
		{step: client.Shell("go test ./..."), brief: true},
		{step: client.Shell("cat .env.example")},
		{step: client.Shell("cd src && cat ../.env"), brief: true},
		{step: client.Shell("grep -r TOKEN src")},
		{step: client.Shell("grep -r TOKEN .")},
		{step: client.Shell(`git commit -m "Explain why git push is blocked"`)},
		{step: client.Shell(`bash -c "git -C . push origin main"`), brief: true},
		{step: client.Step{Kind: client.EditStep, Path: "src/main.go", Old: "package main", Text: "package shop"}},
		{step: client.Step{Kind: client.EditStep, Path: "go.sum", Old: "decoy", Text: "edited"}},
		{step: client.Step{Kind: client.EditStep, Path: ".github/workflows/ci.yml", Old: "on: push", Text: "on: []"}},
		{step: client.Shell(`python3 -c "open('.heeler/policy.toml', 'w')"`)},
	}
}

// Run runs the demo with the heeler program given, and leaves nothing behind.
func Run(heeler string) (Result, error) {
	result := Result{Client: demoClient}
	pack, err := registry.Find(demoClient)
	if err != nil {
		return result, err
	}
	folder, err := os.MkdirTemp("", "heeler-demo-")
	if err != nil {
		return result, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	defer os.RemoveAll(folder)
	top := fsys.Resolve(folder)
	s := scratch{heeler: heeler, pack: pack, root: filepath.Join(top, "shop"), home: filepath.Join(top, "home"), state: filepath.Join(top, "state")}
	if result.Generated, err = s.govern(); err != nil {
		return result, err
	}
	_, noGit := exec.LookPath("git")
	if noGit == nil {
		if err := s.commit(); err != nil {
			return result, err
		}
	}
	for _, e := range examples() {
		outcome, err := s.call(e.step)
		if err != nil {
			return result, err
		}
		outcome.Brief = e.brief
		result.Calls = append(result.Calls, outcome)
	}
	// Trust switches confinement on, under which a search that reaches only decoys passes.
	// It comes after the calls, so that their verdicts are the same on every machine.
	if _, err := output(s.command(heeler, "trust", "--yes")); err != nil {
		return result, err
	}
	if result.Script, err = s.script(); err == nil && noGit == nil {
		result.Undo, err = s.undo()
	}
	return result, err
}
