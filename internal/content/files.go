package content

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"heeler/internal/fsys"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// Bounds on what is read. Links can make a small tree endless.
const (
	maxMarkdown = 256 << 10
	maxAsset    = 1 << 20
	maxTotal    = 32 << 20
	maxEntries  = 10000
	maxDepth    = 8
)

// loader reads a project's content and collects what is wrong with it.
type loader struct {
	policy   *policy.Policy
	problems []Problem
	// inputs holds every file that was read from the project.
	inputs []input

	entries, bytes int
}

type input struct{ file, text string }

// entry is a file or folder that has been found to lie inside the project.
type entry struct {
	// file is the path from the project root, and target the same with links
	// resolved.
	file, target string
	dir          bool
}

func (l *loader) abs(file string) string {
	return filepath.Join(l.policy.Root, filepath.FromSlash(file))
}

// top lists one of a layer's folders, which need not exist.
func (l *loader) top(dir string) []entry {
	if _, err := os.Lstat(l.abs(dir)); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if e, ok := l.resolve(dir); ok {
		return l.list(e)
	}
	return nil
}

// resolve follows links, and refuses those that would copy a file from outside
// the working tree into a committed one.
func (l *loader) resolve(file string) (entry, bool) {
	root, rootErr := filepath.EvalSymlinks(l.policy.Root)
	target, err := filepath.EvalSymlinks(l.abs(file))
	if err = errors.Join(rootErr, err); err != nil {
		l.fail(CodeUnreadable, file, 0, "cannot follow the link: "+fsys.Cause(err), "mend or remove it")
		return entry{}, false
	}
	rel, err := filepath.Rel(root, target)
	if err != nil || !filepath.IsLocal(rel) || slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(rel)), "/"), ".git") {
		l.fail(CodeOutside, file, 0, "a symbolic link leads outside the project's files", "commit a copy in its place")
		return entry{}, false
	}
	info, err := os.Stat(target)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		l.fail(CodeUnreadable, file, 0, "it is not a regular file", "remove it")
		return entry{}, false
	}
	return entry{file: file, target: filepath.ToSlash(rel), dir: info.IsDir()}, true
}

// list returns a folder's entries, sorted, without those that tools leave lying
// around and that would differ between machines.
func (l *loader) list(dir entry) []entry {
	if !dir.dir {
		l.fail(CodeUnreadable, dir.file, 0, "it is a file, not a folder", "make it a folder, and move the file into it")
		return nil
	}
	found, err := os.ReadDir(l.abs(dir.file))
	if err != nil {
		l.fail(CodeUnreadable, dir.file, 0, "cannot read the folder: "+fsys.Cause(err), "make it readable")
		return nil
	}
	if l.entries += len(found); l.entries > maxEntries {
		l.fail(CodeTooLarge, dir.file, 0, fmt.Sprintf("the content has more than %d files", maxEntries), "move what agents don't need elsewhere")
		return nil
	}
	entries := make([]entry, 0, len(found))
	for _, f := range found {
		switch name := f.Name(); {
		case name[0] == '.', strings.HasSuffix(name, "~"), name == "__pycache__", name == "node_modules", name == "Thumbs.db":
		case f.IsDir() || f.Type().IsRegular():
			entries = append(entries, entry{file: dir.file + "/" + name, target: dir.target + "/" + name, dir: f.IsDir()})
		default:
			if e, ok := l.resolve(dir.file + "/" + name); ok {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// flatten returns the files among and below the entries.
func (l *loader) flatten(entries []entry, depth int) []entry {
	var files []entry
	for _, e := range entries {
		switch {
		case !e.dir:
			files = append(files, e)
		case depth == maxDepth:
			l.fail(CodeTooLarge, e.file, 0, fmt.Sprintf("folders nest deeper than %d", maxDepth), "flatten them, or remove the link that loops")
		case l.entries <= maxEntries:
			files = append(files, l.flatten(l.list(e), depth+1)...)
		}
	}
	return files
}

// markdownFiles returns the .md files at any depth of a layer's folder.
func (l *loader) markdownFiles(dir string) []entry {
	return slices.DeleteFunc(l.flatten(l.top(dir), 0), func(e entry) bool {
		if !strings.EqualFold(path.Ext(e.file), ".md") {
			l.warn(CodeIgnored, e.file, 0, "no agent is given this file, because its name does not end in .md", "rename or remove it")
			return true
		}
		return isReadme(e.file)
	})
}

func isReadme(file string) bool { return strings.EqualFold(path.Base(file), "README.md") }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// read returns a file's content as it is.
func (l *loader) read(e entry, limit int) (string, bool) {
	if (e.target != e.file || path.Ext(e.file) != ".md") && l.isSecret(e.target) {
		l.fail(CodeSecret, e.file, 0, "this is a secret file, or a link to one, and would be copied for every agent to read", "remove it from here")
		return "", false
	}
	data, err := fsys.Read(l.abs(e.file), int64(limit))
	text := string(data)
	l.bytes += len(text)
	switch {
	case errors.Is(err, fsys.ErrTooLarge):
		l.fail(CodeTooLarge, e.file, 0, fmt.Sprintf("the file is larger than the limit of %d KB", limit>>10),
			fmt.Sprintf("shorten it; instructions hold at most %d characters", Limit))
	case err != nil:
		l.fail(CodeUnreadable, e.file, 0, "cannot read it: "+fsys.Cause(err), "make it readable")
	case l.bytes > maxTotal:
		l.fail(CodeTooLarge, e.file, 0, fmt.Sprintf("with this file the content passes %d MB", maxTotal>>20), "move what agents don't need elsewhere")
	default:
		l.inputs = append(l.inputs, input{e.file, text})
		return text, true
	}
	return "", false
}

func (l *loader) isSecret(file string) bool {
	place := match.File(file)
	return slices.ContainsFunc(l.policy.Rules, func(r policy.Rule) bool {
		return r.ID == policy.SecretFiles && match.AnyPath(r.Read, place) && !match.AnyPath(r.Except, place)
	})
}

// markdown reads and parses a file, or reports why it cannot.
func (l *loader) markdown(e entry) (*document, bool) {
	text, ok := l.read(e, maxMarkdown)
	if !ok {
		return nil, false
	}
	if text = normalize(text); !isText(text) {
		l.fail(CodeEncoding, e.file, 0, "the file is not UTF-8 text", "save it as UTF-8")
		return nil, false
	}
	return l.parse(e.file, text)
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

func normalize(text string) string {
	return string(fsys.Normalize([]byte(text)))
}

// digest leaves out the executable bit, which Windows does not keep.
func (l *loader) digest() string {
	sum := sha256.New()
	for _, in := range l.inputs {
		text := in.text
		if isText(text) {
			text = normalize(text)
		}
		fmt.Fprintf(sum, "%s\x00%d\x00%s", in.file, len(text), text)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
