package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/project/install"
)

// Update is the plan that brings the copies of remote policies up to their sources.
type Update struct {
	// Sources is what was fetched, and Before what had been.
	Sources, Before []policy.Copy
	// Changes holds the files in policy.RemoteDir that differ.
	Changes []install.Change
	// Policy is the project's, with what was fetched beneath it.
	Policy *policy.Policy

	root string
	// files is all that the folder should hold, by path from the root.
	files map[string]git.Blob
}

// fetcher gathers the files of remote policies in memory.
type fetcher struct {
	*Update
	scratch string
	repos   map[policy.Remote]*git.Repo
	fetch   func(dir string, r policy.Remote) (*git.Repo, string, error)
}

// PlanUpdate fetches what the policy at root extends. It writes nothing there.
func PlanUpdate(ctx context.Context, root string, mayPrompt bool) (*Update, error) {
	text, err := fsys.Read(filepath.Join(root, policy.File), policy.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %s; restore it from git", policy.File, fsys.Cause(err))
	}
	if dir := filepath.Join(root, policy.RemoteDir); !strings.HasPrefix(fsys.Resolve(dir), fsys.Resolve(root)+string(filepath.Separator)) || git.Open(root).Link(policy.RemoteDir) != "" {
		return nil, fmt.Errorf("%s is reached by a link; replace the link with a folder", policy.RemoteDir)
	}
	f := fetcher{Update: &Update{root: root, files: map[string]git.Blob{}}, repos: map[policy.Remote]*git.Repo{}}
	f.fetch = func(dir string, r policy.Remote) (*git.Repo, string, error) {
		return git.Fetch(ctx, dir, r.URL, r.Ref, mayPrompt)
	}
	if f.scratch, err = os.MkdirTemp("", "heeler-update-"); err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w; set TMPDIR to a writable one", err)
	}
	defer os.RemoveAll(f.scratch)
	if f.Policy, err = policy.ParseFetching(root, text, f.take); err != nil {
		return nil, err
	}
	if len(f.Sources) > 0 {
		record, _ := json.MarshalIndent(policy.Record{Format: policy.RecordFormat, Sources: f.Sources}, "", "  ") // it holds only strings
		f.files[policy.RemoteFile] = git.Blob{Data: append(record, '\n')}
	}
	f.compare()
	return f.Update, nil
}

// source returns the record of a remote, which it fetches once.
func (f *fetcher) source(r policy.Remote) (*policy.Copy, error) {
	if f.repos[r] == nil {
		dir, err := os.MkdirTemp(f.scratch, "")
		if err != nil {
			return nil, err
		}
		repo, commit, err := f.fetch(dir, r)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch %s: %w; see that `git ls-remote %s` lists that revision", r, err, r.URL)
		}
		f.repos[r], f.Sources = repo, append(f.Sources, policy.Copy{Remote: r, Commit: commit, Files: map[string]string{}})
	}
	return &f.Sources[slices.IndexFunc(f.Sources, func(c policy.Copy) bool { return c.Remote == r })], nil
}

// take gathers a remote policy with its rules, skills and agents, and returns its text.
func (f *fetcher) take(r policy.Remote, file string) ([]byte, error) {
	source, err := f.source(r)
	if err != nil {
		return nil, err
	}
	folder := r.Folder() + "/"
	dirs := content.OrganisationDirs(&policy.Policy{Extends: []string{folder + file}})
	blobs, err := f.repos[r].Files(source.Commit, func(name string) bool {
		return name == file || slices.ContainsFunc(dirs, func(dir string) bool {
			// Content has no hidden files, and one such as .gitignore would steer git here.
			rest, below := strings.CutPrefix(folder+name, dir)
			return below && strings.HasPrefix(rest, "/") && !strings.Contains(rest, "/.")
		})
	})
	switch blob, found := blobs[file]; {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", r, err)
	case !found:
		return nil, fmt.Errorf(`%s has no file %s; name it from that repository's root, after the "#"`, r, file)
	case len(blob.Data) > policy.MaxSize:
		return nil, fmt.Errorf("%s of %s is larger than the limit of %d KB; have its owner shorten it", file, r, policy.MaxSize>>10)
	}
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		if blobs[name].Link || name != path.Clean(name) || !policy.Portable(name) {
			return nil, fmt.Errorf("%q of %s is a link, or has a name that not every system can hold; have its owner commit a plain file", name, r)
		}
		f.files[folder+name], source.Files[name] = blobs[name], policy.Digest(blobs[name].Data)
	}
	return blobs[file].Data, nil
}

// Copies returns the files in the folder of remote policies, by path from the root.
func Copies(root string) []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(root), policy.RemoteDir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			paths = append(paths, path)
		}
		return nil // what cannot be listed cannot be loaded either
	})
	return paths
}

func (u *Update) compare() {
	files := git.Open(u.root)
	record, _ := policy.ReadRecord(files.Read) // a damaged one is replaced
	u.Before = record.Sources
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(Copies(u.root), maps.Keys(u.files))))) {
		before, err := files.Read(path)
		if blob, wanted := u.files[path]; err != nil || !wanted || policy.Digest(before) != policy.Digest(blob.Data) {
			u.Changes = append(u.Changes, install.Change{Path: path, Before: before, After: blob.Data})
		}
	}
}

// Apply replaces the folder as a whole, and puts the old one back if then fails.
func (u *Update) Apply(then func() error) error {
	if len(u.Changes) == 0 {
		return then()
	}
	dir := filepath.Join(u.root, policy.RemoteDir)
	fresh, old := dir+".new", dir+".old"
	defer os.RemoveAll(fresh)
	err := errors.Join(os.RemoveAll(fresh), os.RemoveAll(old))
	for path, blob := range u.files {
		mode := map[bool]fs.FileMode{false: 0o644, true: 0o755}[blob.Executable]
		err = errors.Join(err, fsys.WriteFile(filepath.Join(fresh, strings.TrimPrefix(path, policy.RemoteDir)), blob.Data, mode))
	}
	if err == nil {
		err = move(dir, old)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %s; make the folder writable, or free some space", policy.RemoteDir, fsys.Cause(err))
	}
	if err = move(fresh, dir); err == nil {
		err = then()
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir), move(old, dir))
	}
	return os.RemoveAll(old)
}

// move renames a folder, if there is one.
func move(from, to string) error {
	if err := fsys.Patiently(func() error { return os.Rename(from, to) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
