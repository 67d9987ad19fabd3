package fsys

import (
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// FS is as much of a file system as the guard needs. ReadDir is called from
// several goroutines at once.
type FS interface {
	// Stat follows links.
	Stat(path string) (fs.FileInfo, error)
	// Readlink fails on anything but a link.
	Readlink(path string) (string, error)
	// ReadDir returns the entries sorted by name.
	ReadDir(path string) ([]fs.DirEntry, error)
	Open(path string) (io.ReadCloser, error)
}

// OS is the real file system.
type OS struct{}

// Stat implements FS.
func (OS) Stat(path string) (fs.FileInfo, error) { return os.Stat(path) }

// ReadDir implements FS.
func (OS) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// Open implements FS.
func (OS) Open(path string) (io.ReadCloser, error) { return os.Open(path) }

// Readlink implements FS.
func (OS) Readlink(path string) (string, error) { return os.Readlink(path) }

// View answers questions about one file system for the length of one call. It
// remembers answers, and is not safe for concurrent use. Every path in it is
// absolute and has forward slashes ("C:/Users/me" on Windows), so that the
// spellings of any system can be judged, and tested, on any other.
type View struct {
	fs FS
	// Home is the user's home folder.
	Home string
	// Windows says that paths are spelt, and compared, as on Windows.
	Windows bool

	trusted []string
	links   map[string]string
	// names holds what spelt has learnt, by the path as it was given.
	names map[string]string
}

// NewView returns a view of files, or of the real file system if that is nil.
func NewView(files FS, home string, windows bool) *View {
	if files == nil {
		files = OS{}
	}
	v := &View{fs: files, Windows: windows, links: map[string]string{}}
	if home != "" {
		v.Home = v.Trust(home)
	}
	return v
}

// Trust returns the slash form of a folder that the user chose, such as the
// project's, and lets the view look at the Windows share that it may be on.
func (v *View) Trust(dir string) string {
	dir = v.Abs("/", dir)
	v.trusted = append(v.trusted, strings.ToLower(volume(dir)))
	return dir
}

func (v *View) stat(path string) (fs.FileInfo, bool) {
	if v.remote(path) {
		return nil, false
	}
	info, err := v.fs.Stat(path)
	return info, err == nil
}

// remote reports whether the path is on a Windows share that only the call
// names. Merely looking at one would send the user's login to that server.
func (v *View) remote(path string) bool {
	return v.Windows && strings.HasPrefix(path, "//") && !slices.Contains(v.trusted, strings.ToLower(volume(path)))
}

// Exists reports whether there is a file or folder at the path.
func (v *View) Exists(path string) bool {
	_, ok := v.stat(path)
	return ok
}

// IsDir reports whether the path leads to a folder.
func (v *View) IsDir(path string) bool {
	info, ok := v.stat(path)
	return ok && info.IsDir()
}

// IsFile reports whether the path leads to anything but a folder.
func (v *View) IsFile(path string) bool {
	info, ok := v.stat(path)
	return ok && !info.IsDir()
}

// Size returns the length of a file, or 0.
func (v *View) Size(path string) int64 {
	if info, ok := v.stat(path); ok {
		return info.Size()
	}
	return 0
}

// IsLink reports whether the path itself is a link.
func (v *View) IsLink(path string) bool { return v.link(path) != "" }

func (v *View) link(path string) string {
	target, seen := v.links[path]
	if !seen && !v.remote(path) {
		target, _ = v.fs.Readlink(path)
		v.links[path] = target
	}
	return target
}

// MaxEntries bounds a glob, or a list of files. It is a count and not a time, so that a
// verdict does not depend on how busy the machine is.
const MaxEntries = 400_000

// List returns a folder's entries, sorted by name. It is safe for concurrent use.
func (v *View) List(dir string) []fs.DirEntry {
	if v.remote(dir) {
		return nil
	}
	// What the guard cannot list, the command cannot list either.
	entries, _ := v.fs.ReadDir(dir)
	return entries
}

// maxFile bounds what Text loads.
const maxFile = 32 << 20

// Text returns the content of a regular file. Pipes and devices are left
// alone, because opening one may block.
func (v *View) Text(path string) (string, bool) {
	info, ok := v.stat(path)
	if !ok || !info.Mode().IsRegular() || info.Size() > maxFile {
		return "", false
	}
	f, err := v.fs.Open(path)
	if err != nil {
		return "", false
	}
	defer f.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(f, data)
	return string(data), err == nil
}
