// Package patch finds the files that a patch changes. It reads the "*** Begin
// Patch" format of agent clients and unified diffs, and only their headers: the
// lines of a hunk are content, whatever they look like.
package patch

import (
	"strconv"
	"strings"
)

// Change is one file that a patch touches, as the patch spells it.
type Change struct {
	Path string
	// Deleted is set where the file goes, also by a move.
	Deleted bool
}

// Agent reads a patch in the "*** Begin Patch" format.
func Agent(text string) []Change {
	var changes []Change
	inUpdate := false
	for line := range strings.Lines(text) {
		// Clients accept indented headers, but in an update one space marks a
		// line of context.
		if inUpdate && strings.HasPrefix(line, " *") {
			continue
		}
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "***")
		if !ok {
			continue
		}
		verb, path, _ := strings.Cut(header, ":")
		if path = strings.TrimSpace(path); path == "" {
			continue
		}
		switch strings.ToLower(strings.TrimSpace(verb)) {
		case "add file":
			changes, inUpdate = append(changes, Change{Path: path}), false
		case "delete file":
			changes, inUpdate = append(changes, Change{Path: path, Deleted: true}), false
		case "update file":
			changes, inUpdate = append(changes, Change{Path: path}), true
		case "move to":
			if inUpdate {
				changes[len(changes)-1].Deleted = true
			}
			changes = append(changes, Change{Path: path})
		}
	}
	return changes
}

// Added returns the lines that a patch of either format adds.
func Added(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if added, ok := strings.CutPrefix(line, "+"); ok {
			b.WriteString(added)
		}
	}
	return b.String()
}

// Unified reads a unified diff, leaving out the first strip folders of each
// path. With a negative strip it leaves out git's "a/" and "b/".
func Unified(text string, strip int) []Change {
	var changes []Change
	old := ""
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		before := old
		old = ""
		switch verb, rest, _ := strings.Cut(line, " "); {
		case verb == "---":
			old = diffPath(rest, strip)
		case verb == "+++" && before != "":
			if path := diffPath(rest, strip); path == devNull {
				changes = append(changes, Change{Path: before, Deleted: true})
			} else {
				changes = append(changes, Change{Path: path})
			}
		case verb == "rename" || verb == "copy":
			if side, path, _ := strings.Cut(rest, " "); side == "to" || side == "from" && verb == "rename" {
				changes = append(changes, Change{Path: diffPath(path, 0), Deleted: side == "from"})
			}
		}
	}
	return changes
}

const devNull = "/dev/null"

func diffPath(field string, strip int) string {
	path, _, _ := strings.Cut(field, "\t")
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	}
	if strip < 0 && (strings.HasPrefix(path, "a/") || strings.HasPrefix(path, "b/")) {
		strip = 1
	}
	for ; strip > 0 && path != devNull; strip-- {
		_, rest, ok := strings.Cut(path, "/")
		if !ok {
			break
		}
		path = rest
	}
	return path
}
