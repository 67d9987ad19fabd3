package demo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"heeler/internal/client"
	"heeler/internal/git"
	"heeler/internal/project"
)

// scratch is a workstation made for the demo: a repository, a home and a state folder.
type scratch struct {
	heeler            string
	pack              client.Pack
	root, home, state string
}

// files returns the repository's files, as names and texts.
func files() [][2]string {
	return [][2]string{
		{".gitignore", ".env\n"}, {".git/HEAD", "ref: refs/heads/main\n"}, {"go.mod", "module example.com/shop\n"}, {"go.sum", "decoy\n"},
		{".env", "TOKEN=a-made-up-secret-4f9c2e71\n"}, {".env.example", "TOKEN=\n"}, {"debug.sh", "cat .env\n"},
		{"src/main.go", "package main\n"}, {".github/workflows/ci.yml", "on: push\n"},
	}
}

// govern fills the repository, and returns the files that init wrote.
func (s scratch) govern() ([]string, error) {
	for _, file := range files() {
		path := s.path(file[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(file[1]), 0o600)); err != nil {
			return nil, err
		}
	}
	_, sync, err := project.Init(s.root, project.Starter{Clients: []string{s.pack.Name()}, Presets: []string{"go"}})
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, change := range sync.Changes {
		paths = append(paths, change.Path)
	}
	return paths, errors.Join(sync.Apply(), os.Mkdir(s.home, 0o700))
}

// commit makes the folder a repository with a remote, which is never contacted.
func (s scratch) commit() error {
	for _, args := range [][]string{
		{"init", "--template="}, {"add", "--all"}, {"-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message=Start"},
		{"remote", "add", "origin", "https://example.com/shop.git"}, {"update-ref", "refs/remotes/origin/main", "HEAD"},
	} {
		cmd := git.Command(s.root, args...)
		cmd.Env = append(cmd.Env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+git.NoFile, "GIT_CONFIG_COUNT=0")
		if _, err := git.Output(cmd); err != nil {
			return fmt.Errorf("cannot make a scratch repository: %w", err)
		}
	}
	return nil
}

func (s scratch) path(name string) string { return filepath.Join(s.root, name) }

// environment leaves out the user's own variables, so that their settings and their
// personal policy are neither read nor written.
func (s scratch) environment() map[string]string {
	return map[string]string{"PATH": os.Getenv("PATH"), "TMPDIR": os.TempDir(), "HOME": s.home, "USERPROFILE": s.home, "HEELER_STATE_DIR": s.state}
}

func (s scratch) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.root
	for name, value := range s.environment() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// output runs a command that must succeed.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("`%s` failed in the scratch repository (%w):\n%s", cmd, err, out)
	}
	return string(out), nil
}

func (s scratch) scene() client.Scene { return client.Scene{Root: s.root, Dir: s.root} }

// call puts a step to the hook, and does not carry it out.
func (s scratch) call(step client.Step) (Outcome, error) {
	outcome := Outcome{Call: step.Command}
	if step.Path != "" {
		outcome.Call, step.Path = "edit "+step.Path, s.path(step.Path)
	}
	sample, _ := s.pack.Sample(step, s.scene())
	out, err := s.hook(sample)
	var reply client.HookOutput
	_ = json.Unmarshal(out, &reply) // a pass is silence
	outcome.Verdict, outcome.Message = s.pack.Hear(client.Reply{Stdout: out}), reply.Specific.Reason
	return outcome, err
}

// endTurn returns the hook's line for the user.
func (s scratch) endTurn() (string, error) {
	out, err := s.hook(s.pack.SampleTurn(client.EndEvent, s.scene()))
	var reply struct{ SystemMessage string }
	_ = json.Unmarshal(out, &reply) // it may be silent
	return reply.SystemMessage, err
}

func (s scratch) hook(sample client.Sample) ([]byte, error) {
	cmd := s.command(s.heeler, "hook", s.pack.Name())
	cmd.Stdin = bytes.NewReader(sample.Envelope)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the hook failed: %w", err)
	}
	return out, nil
}
