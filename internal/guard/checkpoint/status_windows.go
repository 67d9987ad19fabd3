package checkpoint

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

func readFolder(dir string, limit int) ([]status, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	infos, err := folder.Readdir(limit)
	entries := make([]status, 0, len(infos))
	for _, info := range infos {
		if nameable(info.Name()) {
			entries = append(entries, fromInfo(info))
		}
	}
	return entries, err
}

// nameable reports whether a name leads Windows to the file that has it. Git Bash and WSL
// make others, such as "nul" or "a.", which lead to a device or to another file.
func nameable(name string) bool {
	return filepath.IsLocal(name) && strings.TrimRight(name, ". ") == name
}

// statusOf follows a link.
func statusOf(path string) (status, error) {
	info, err := os.Stat(path)
	if err != nil {
		return status{}, err
	}
	return fromInfo(info), nil
}

// A folder's listing has neither a file's number nor the time of its last change.
func fromInfo(info fs.FileInfo) status {
	modified := info.ModTime().UnixNano()
	return status{name: info.Name(), mode: info.Mode(), size: info.Size(), modified: modified, changed: modified}
}

// statusesIn is statusOf for many paths below one folder.
func statusesIn(dir string, use func(statusOf func(rel string) (status, error))) {
	use(func(rel string) (status, error) { return statusOf(dir + "/" + rel) })
}
