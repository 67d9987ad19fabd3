package confine

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"heeler/internal/fsys"
)

const (
	// maxPermits is the size at which a folder's older permits are dropped.
	maxPermits = 32 << 10
	// permitLife is how long a folder's permits outlast its last call.
	permitLife = 7 * 24 * time.Hour
)

// Permit is what one call that the guard let through may do after all. The zero
// value is the strictest.
type Permit struct {
	// Keep lists the masked paths that it sees as they are.
	Keep []string `json:"keep,omitempty"`
	// Push lets git reach the project's remotes, and Hooks lets it install git hooks.
	Push  bool `json:"push,omitempty"`
	Hooks bool `json:"hooks,omitempty"`
	// Outside names the program for whose sake the call gets no namespace.
	Outside string `json:"outside,omitempty"`
}

// filed is a permit with what tells its call from others. The command itself may
// hold a secret, and is not stored.
type filed struct {
	Permit
	Roots  []string `json:"roots"`
	Length int      `json:"length"`
	Digest string   `json:"digest"`
}

// File leaves a permit for the command, which is about to run in dir under the
// plans of these checkouts.
func (s Store) File(dir, command string, roots []string, permit Permit, now time.Time) error {
	text := words(command)
	line, err := json.Marshal(filed{permit, roots, len(text), digest(text)})
	if err != nil {
		return err
	}
	name := s.permits(fsys.Resolve(dir))
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.dropOld("permits", now)
		err = os.MkdirAll(filepath.Dir(name), 0o700)
	case err == nil && info.Size() > maxPermits:
		var all []byte
		if all, err = os.ReadFile(name); err == nil {
			err = fsys.WriteFile(name, all[len(all)/2:], 0o600)
		}
	}
	if err != nil {
		return err
	}
	return appendLine(name, line)
}

func appendLine(name string, line []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

func (s Store) permits(dir string) string { return s.path("permits", digest(dir)) }

func (s Store) dropOld(folder string, now time.Time) {
	entries, _ := os.ReadDir(s.path(folder)) // there may be none yet
	for _, e := range entries {
		if info, err := e.Info(); err == nil && now.Sub(info.ModTime()) > permitLife {
			_ = os.Remove(s.path(folder, e.Name()))
		}
	}
}

// permit finds the call that a shell in dir was started for: the longest command
// in its command line, and of equal ones the newest. A call that cannot be found
// gets the zero permit under the plans of the project that it is in.
func (s Store) permit(dir string, commandLine []string) filed {
	text := words(strings.Join(commandLine, " "))
	var best filed
	for at := dir; ; at = filepath.Dir(at) {
		all, _ := fsys.Read(s.permits(at), maxStored) // most folders have none
		for _, line := range slices.Backward(bytes.Split(all, []byte("\n"))) {
			f := glance(line)
			occurs := f.Length > best.Length && f.occursIn(text)
			if !occurs && best.Roots != nil || json.Unmarshal(line, &f) != nil {
				continue
			}
			inside := slices.ContainsFunc(f.Roots, func(root string) bool { return fsys.Within(dir, root) })
			if occurs && (inside || at == dir) {
				best = f
			} else if inside && best.Roots == nil {
				best.Roots = f.Roots
			}
		}
		if at == filepath.Dir(at) {
			return best
		}
	}
}

// glance reads the last two fields of a line, so that of hundreds only a few are decoded.
func glance(line []byte) (f filed) {
	_, tail, _ := bytes.Cut(line, []byte(`,"length":`))
	length, sum, _ := bytes.Cut(tail, []byte(`,"digest":"`))
	f.Length, _ = strconv.Atoi(string(length)) // a line that was cut short matches nothing
	f.Digest = strings.TrimSuffix(string(sum), `"}`)
	return f
}

func (f filed) occursIn(text string) bool {
	for end := len(text); end >= f.Length; end-- {
		if start := end - f.Length; text[start] == ' ' && text[end-1] == ' ' && digest(text[start:end]) == f.Digest {
			return true
		}
	}
	return false
}

// words keeps of a command what a client's wrapping leaves alone: it quotes the
// text, and may put "< /dev/null" into it.
func words(command string) string {
	command = strings.ReplaceAll(command, "/dev/null", " ")
	return " " + strings.Join(strings.FieldsFunc(command, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
}
