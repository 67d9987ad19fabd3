package demo

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"heeler/internal/client"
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

func (s scratch) undo() (*Undo, error) {
	u := &Undo{Call: "./tidy.sh", Wreck: "deleted src/main.go and the uncommitted notes.md"}
	// The calls so far were a turn of their own, and the notes are the user's.
	if _, err := s.endTurn(); err != nil {
		return nil, err
	}
	if err := fsys.WriteFile(s.path("notes.md"), []byte("An afternoon's work.\n"), 0o644); err != nil {
		return nil, err
	}
	before, err := picture(s.root)
	if err != nil {
		return nil, err
	}
	if _, err := s.call(client.Shell(u.Call)); err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(s.path("notes.md")), os.Remove(s.path("src/main.go"))); err != nil {
		return nil, err
	}
	if u.Notice, err = s.endTurn(); err != nil {
		return nil, err
	}
	if u.Output, err = output(s.command(s.heeler, "undo", "--yes")); err != nil {
		return nil, err
	}
	after, err := picture(s.root)
	if err == nil && !maps.Equal(before, after) {
		err = fmt.Errorf("the undo did not bring every file back, which is a bug in Heeler:\n%s", u.Output)
	}
	return u, err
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
