package git

import (
	"slices"
	"strings"
)

// Ref is a line of what for-each-ref prints under RefFormat.
type Ref struct {
	ID, Name string
	// Head is set for the branch that is checked out.
	Head bool
}

// RefFormat is the flag of for-each-ref whose output ParseRefs reads.
const RefFormat = "--format=%(objectname) %(refname) %(HEAD)"

// ParseRefs parts lines at the plain space alone: a name may hold any other.
func ParseRefs(out string) (refs []Ref) {
	for line := range strings.SplitSeq(out, "\n") {
		id, rest, _ := strings.Cut(line, " ")
		if name, mark, _ := strings.Cut(rest, " "); name != "" {
			refs = append(refs, Ref{id, name, mark == "*"})
		}
	}
	return refs
}

// Version is a file as it is after a change.
type Version struct{ Mode, ID, Path string }

// ParseRaw reads a diff under --raw -z --no-renames, where each file is
// ":old-mode new-mode old-id new-id status" and then its path.
func ParseRaw(out string) (files []Version) {
	for pair := range slices.Chunk(Split(out), 2) {
		if fields := strings.Split(pair[0], " "); len(pair) == 2 && len(fields) == 5 {
			files = append(files, Version{fields[1], fields[3], pair[1]})
		}
	}
	return files
}

// parseStatus reads status under --porcelain -z --no-renames.
func parseStatus(out string) []Change {
	holds := func(state byte) bool { return state != ' ' && state != 'D' && state != '?' }
	changes := []Change{}
	for _, line := range Split(out) {
		if len(line) > len("XY ") {
			changes = append(changes, Change{Path: line[3:], Staged: holds(line[0]), Unstaged: holds(line[1]), Untracked: line[0] == '?', Added: line[0] == 'A'})
		}
	}
	return changes
}

// parseConfig reads config under --list -z.
func parseConfig(out string) Config {
	config := Config{}
	for _, entry := range Split(out) {
		key, value, valued := strings.Cut(entry, "\n")
		if !valued {
			value = "true"
		}
		config.Add(key, value)
	}
	return config
}
