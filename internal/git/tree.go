package git

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The bounds of what Files returns.
const (
	maxTreeFiles = 20_000
	maxTreeBytes = 64 << 20
)

// Blob is a file as it is in a commit. That of a link holds its target.
type Blob struct {
	Data             []byte
	Link, Executable bool
}

// Commit returns the commit that a revision names.
func (r *Repo) Commit(revision string) (string, error) {
	if Top(r.root) == "" {
		return "", errors.New("there is no git history here to compare with; run this in a git checkout")
	}
	commit, err := r.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("git knows no commit %q here; fetch it first (a shallow clone has only the newest)", revision)
	}
	return string(bytes.TrimSpace(commit)), nil
}

// Files returns those of a commit's files below the root that are wanted, by their
// paths from there. Their number does not change how often git is started.
func (r *Repo) Files(commit string, wanted func(path string) bool) (map[string]Blob, error) {
	listing, err := r.ask("ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, err
	}
	var paths, modes, ids []string
	for _, line := range Split(listing) {
		head, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(head); len(fields) == 3 && fields[1] == "blob" && wanted(path) {
			paths, modes, ids = append(paths, path), append(modes, fields[0]), append(ids, fields[2])
		}
	}
	contents, err := r.contents(ids)
	if err != nil {
		return nil, err
	}
	files := make(map[string]Blob, len(paths))
	for i, path := range paths {
		files[path] = Blob{Data: contents[i], Link: modes[i] == "120000", Executable: modes[i] == "100755"}
	}
	return files, nil
}

// contents asks for the sizes first, so that too much is refused before it is read.
func (r *Repo) contents(ids []string) ([][]byte, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	batch := func(flag string) ([]byte, error) {
		cmd := Command(r.root, "cat-file", flag+"=%(objectsize)")
		cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
		return Output(cmd)
	}
	out, err := batch("--batch-check")
	if err != nil {
		return nil, err
	}
	var sizes []int
	total := 0
	for line := range strings.Lines(string(out)) {
		size, err := strconv.Atoi(strings.TrimSpace(line))
		if err != nil {
			return nil, errors.New("this clone lacks a file of that commit; fetch it without --filter")
		}
		sizes, total = append(sizes, size), total+size
	}
	if total > maxTreeBytes || len(ids) > maxTreeFiles {
		return nil, fmt.Errorf("the files to read are more than %d, or larger than %d MB; move what agents don't need elsewhere", maxTreeFiles, maxTreeBytes>>20)
	}
	if out, err = batch("--batch"); err != nil {
		return nil, err
	}
	contents := make([][]byte, len(ids))
	for i, size := range sizes {
		_, out, _ = bytes.Cut(out, []byte("\n"))
		contents[i], out = out[:size:size], out[size+1:]
	}
	return contents, nil
}
