package demo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
)

// Undo is the wrecking of the scratch repository, and its coming back, which is checked.
type Undo struct {
	// Call passed the guard, and the demo then did what Wreck says in its place.
	Call  string `json:"call"`
	Wreck string `json:"wreck"`
	// Notice is what the user was told when the turn ended.
	Notice string `json:"notice"`
	// Output is what `heeler undo --yes` printed.
	Output string `json:"output"`
}

func undo(heeler, root string) (*Undo, error) {
	u := &Undo{Call: "./tidy.sh", Wreck: "deleted src/ and an uncommitted notes.md, overwrote go.mod, and left junk.txt"}
	at := func(name string) string { return filepath.Join(root, name) }
	// The calls so far were a turn of their own, and the notes are the user's.
	if _, err := endTurn(heeler, root); err != nil {
		return nil, err
	}
	if err := fsys.WriteFile(at("notes.md"), []byte("An afternoon's work.\n"), 0o644); err != nil {
		return nil, err
	}
	before, err := picture(root)
	if err != nil {
		return nil, err
	}
	if _, err := call(heeler, root, client.Shell(u.Call)); err != nil {
		return nil, err
	}
	if err := errors.Join(os.RemoveAll(at("src")), os.Remove(at("notes.md")), fsys.WriteFile(at("go.mod"), nil, 0o644), fsys.WriteFile(at("junk.txt"), nil, 0o644)); err != nil {
		return nil, err
	}
	if u.Notice, err = endTurn(heeler, root); err != nil {
		return nil, err
	}
	out, err := command(heeler, root, "undo", "--yes").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("the undo failed: %s (%w)", out, err)
	}
	u.Output = string(out)
	after, err := picture(root)
	if err == nil && !maps.Equal(before, after) {
		err = fmt.Errorf("the undo did not bring every file back, which is a bug in Heeler:\n%s", out)
	}
	return u, err
}

// endTurn returns the hook's line for the user.
func endTurn(heeler, root string) (string, error) {
	pack, err := registry.Find(demoClient)
	if err != nil {
		return "", err
	}
	out, err := hook(heeler, root, pack.SampleTurn(client.EndEvent, client.Scene{Root: root, Dir: root}))
	if err != nil {
		return "", err
	}
	var reply struct{ SystemMessage string }
	_ = json.Unmarshal(out, &reply) // it may be silent
	return reply.SystemMessage, nil
}

// command returns heeler, with a state folder in the scratch one.
func command(heeler, root string, args ...string) *exec.Cmd {
	cmd := exec.Command(heeler, args...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "HEELER_STATE_DIR="+filepath.Join(filepath.Dir(root), "state"))
	return cmd
}

// picture returns the mode and content of each path.
func picture(root string) (map[string]string, error) {
	files := map[string]string{}
	return files, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path) // a folder has none
			files[path] = info.Mode().String() + string(content)
		}
		return err
	})
}
