package install

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// bundle is a folder that is not there yet, with all its files. It is built under
// another name and arrives whole, by one rename in place of one a file.
type bundle struct {
	dir    string
	writes []write
	// folders are those at and below dir, each before those in it.
	folders []string
}

// bundleFrom is how many files it takes to make a bundle.
const bundleFrom = 8

// bundled takes the bundles out of the writes.
func bundled(writes []write) (bundles []*bundle, loose []write) {
	// Windows cannot rename a folder while a virus scanner has a file in it open.
	if runtime.GOOS == "windows" {
		return nil, writes
	}
	tops, byTop := missingTops{}, map[string]*bundle{}
	topOf := func(w write) string {
		if w.Before != nil || w.After == nil {
			return ""
		}
		return tops.of(filepath.Dir(w.path))
	}
	sizes := map[string]int{}
	for _, w := range writes {
		sizes[topOf(w)]++
	}
	for _, w := range writes {
		top := topOf(w)
		if top == "" || sizes[top] < bundleFrom {
			loose = append(loose, w)
			continue
		}
		if byTop[top] == nil {
			byTop[top] = &bundle{dir: top, writes: make([]write, 0, sizes[top])}
			bundles = append(bundles, byTop[top])
		}
		w.staged = tempName(top) + w.path[len(top):]
		byTop[top].writes = append(byTop[top].writes, w)
	}
	for dir, top := range tops {
		if b := byTop[top]; b != nil {
			b.folders = append(b.folders, dir)
		}
	}
	for _, b := range bundles {
		slices.Sort(b.folders)
	}
	return bundles, loose
}

// missingTops holds for each folder the topmost that is missing at or above it, or "".
type missingTops map[string]string

func (m missingTops) of(dir string) string {
	top, known := m[dir]
	if known {
		return top
	}
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		if top = m.of(filepath.Dir(dir)); top == "" {
			top = dir
		}
	}
	m[dir] = top
	return top
}

// openBundle makes the bundle's folders under its other name.
func (t *transaction) openBundle(b *bundle) error {
	temp := tempName(b.dir)
	err := os.RemoveAll(temp) // seldom there
	t.opened = append(t.opened, temp)
	for _, dir := range b.folders {
		if err == nil {
			err = t.step("mkdir", dir)
		}
		if err == nil {
			err = os.Mkdir(temp+strings.TrimPrefix(dir, b.dir), t.folderMode())
		}
	}
	if err != nil {
		return unwritable(b.writes[0].Path, err)
	}
	return nil
}

func (t *transaction) commitBundle(b *bundle) error {
	name := b.writes[0].Path
	if err := t.step("commit", b.dir); err != nil {
		return unwritable(name, err)
	}
	if _, err := os.Lstat(b.dir); err == nil {
		return changedError(name)
	}
	if err := os.Rename(tempName(b.dir), b.dir); err != nil {
		return unwritable(name, err)
	}
	t.made, t.committed = append(t.made, b.folders...), append(t.committed, b.writes...)
	return nil
}
