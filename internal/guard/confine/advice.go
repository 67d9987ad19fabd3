//go:build linux || darwin

package confine

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/secret"
)

// watcher looks in a call's output for signs that confinement is why it failed.
type watcher struct {
	// readOnly holds the names of what the call cannot change.
	readOnly []string
	// tail is the end of the last piece, in which a sign may begin.
	tail   []byte
	advice string
}

const tailSize = 256

func (w *watcher) Write(piece []byte) (int, error) {
	if w.advice == "" {
		w.tail = append(w.tail, piece...)
		w.advice = w.advise(w.tail)
		w.tail = w.tail[:copy(w.tail, w.tail[max(0, len(w.tail)-tailSize):])]
	}
	return len(piece), nil
}

func (w *watcher) advise(text []byte) string {
	if bytes.Contains(text, []byte(StoppedPush)) {
		return "a script may not push to this project's remotes. Run `git push` as a command of its own, where the guard can judge it."
	}
	if bytes.Contains(text, []byte("heeler-")) {
		if key, found := secret.DecoyIn(string(text)); found {
			return cmp.Or(key, "a value") + " is a decoy, because your commands do not see the real secret files. If this one needs the real value, " +
				"ask the user to run `heeler grant reveal --for 30m`, or to list the command under [sandbox] reveal. Don't try another route."
		}
	}
	for _, refusal := range [...]string{"ead-only file system", "esource busy", "EROFS", "EBUSY"} {
		if !bytes.Contains(text, []byte(refusal)) {
			continue
		}
		if i := slices.IndexFunc(w.readOnly, func(name string) bool { return bytes.Contains(text, []byte(name)) }); i >= 0 {
			return w.readOnly[i] + " is read-only to scripts. Change it with a plain command of its own, which the guard can judge, or ask the user to."
		}
	}
	return ""
}

func newWatcher(mounts []mount) *watcher {
	w := &watcher{}
	for _, m := range mounts {
		name := filepath.Base(m.Target)
		if strings.HasSuffix(m.Target, ".git/hooks") {
			name = ".git/hooks"
		}
		w.readOnly = append(w.readOnly, name)
	}
	return w
}
