package restore

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/git"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/match"
)

// maxLookups bounds the search for a file's content in earlier commits. It is a
// count, so that the outcome does not depend on the machine's load.
const maxLookups = 4000

// noteCommits lists the commits that refs and their logs name now, HEAD first.
// Git is asked only if a ref has moved.
func (s *session) noteCommits() error {
	stamp := checkpoint.RefsStamp(git.Top(s.Root), s.now)
	if stamp != 0 && stamp == s.ledger.Refs {
		return nil
	}
	s.ledger.Refs, s.changed = stamp, true
	var commits []byte
	if git.Top(s.Root) != "" {
		commits = s.git("", "rev-list", "--no-walk=unsorted", "--ignore-missing", "HEAD", "--all", "--reflog")
	}
	return s.overwrite(commitsFile, commits)
}

// git returns what git prints. Where it fails, nothing is shown to be git's work.
func (s *session) git(input string, args ...string) []byte {
	cmd := git.Command(s.Root, append([]string{"--no-replace-objects"}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.Output()
	return out
}

// history is the commits whose content a call may bring into the working tree.
type history struct {
	// was and head are HEAD before the call and now.
	was, head string
	// trusted holds the tips that existed before the call, or were fetched. bases
	// are the nearest such commits that HEAD builds on.
	trusted, bases []string
}

func (s *session) history() (h history) {
	listed, _ := os.ReadFile(s.path(commitsFile)) // with none, none is trusted
	if h.trusted = strings.Fields(string(listed)); len(h.trusted) > 0 {
		h.was = h.trusted[0]
	}
	_, own := git.Dirs(git.Top(s.Root))
	fetched, _ := os.ReadFile(filepath.Join(own, "FETCH_HEAD")) // there may have been no fetch
	for line := range strings.Lines(string(fetched)) {
		if id, from, _ := strings.Cut(strings.TrimSpace(line), "\t"); len(id) >= 40 && strings.Trim(id, "0123456789abcdef") == "" && !strings.HasSuffix(from, " of .") {
			h.trusted = append(h.trusted, id)
		}
	}
	if len(h.trusted) == 0 {
		return h
	}
	h.head = strings.TrimSpace(string(s.git("", "rev-parse", "--quiet", "--verify", "HEAD")))
	made := strings.Fields(string(s.git("^"+strings.Join(h.trusted, "\n^")+"\nHEAD\n", "rev-list", "--ignore-missing", "--boundary", "--stdin")))
	for _, id := range made {
		if base, ok := strings.CutPrefix(id, "-"); ok {
			h.bases = append(h.bases, base)
		}
	}
	if len(made) == 0 && h.head != "" {
		h.bases = []string{h.head}
	}
	return h
}

// spareGits lifts the stop from each change that is git's work.
func (s *session) spareGits(r review, changes []*change) {
	changes = slices.DeleteFunc(changes, func(c *change) bool {
		return inGit(c.path) || strings.ContainsAny(c.path, "\r\n") || slices.Contains(s.ledger.Refused, c.refusal())
	})
	if len(changes) == 0 || git.Top(s.Root) == "" {
		return
	}
	if !slices.ContainsFunc(r.suspects, func(c *Call) bool { return !c.Tools.GitAlone && !c.Dormant }) && r.owns(merges) {
		for _, c := range changes {
			c.stop = nil
		}
		return
	}
	h, merging := s.history(), r.owns(merges)
	// A mode is also there to keep a script from discarding the user's edits.
	if changes = slices.DeleteFunc(changes, func(c *change) bool { return c.byMode && h.head == h.was }); len(changes) == 0 || h.was == "" {
		return
	}
	recent := s.git(strings.Join(h.trusted, "\n")+"\n", "rev-list", "--ignore-missing", "--stdin", "--max-count="+strconv.Itoa(maxLookups/len(changes)))
	commits := slices.Concat([]string{h.was, "refs/stash^3"}, h.bases, strings.Fields(string(recent)))
	ids, contents := s.versions(commits, changes)
	for i, c := range changes {
		found := ids[i*len(commits):][:len(commits)]
		was, stashed, bases := found[0], found[1], found[2:2+len(h.bases)]
		var versions [][]byte
		for _, id := range slices.Compact(slices.Sorted(slices.Values(append(found[2:], was)))) {
			if id != "" {
				versions = append(versions, contents[id])
			}
		}
		switch {
		case c.after.missing():
			if was != "" && slices.Contains(bases, "") || merging && stashed != "" && sameText(contents[stashed], s.previous(c)) {
				c.stop = nil
			}
		case c.after.Unheld || c.after.Sum == c.before.Sum && h.head == h.was:
		case slices.ContainsFunc(versions, func(v []byte) bool { return sameText(v, c.content) }), merging && merged(c.content, s.previous(c), versions):
			c.stop = nil
		}
	}
}

// versions returns, for each change and then each commit, the id of the file
// there or "", and the contents by id.
func (s *session) versions(commits []string, changes []*change) (ids []string, contents map[string][]byte) {
	var questions strings.Builder
	for _, c := range changes {
		for _, commit := range commits {
			questions.WriteString(commit + ":./" + c.path + "\n")
		}
	}
	ids, contents = make([]string, len(commits)*len(changes)), map[string][]byte{}
	answers := strings.Split(string(s.git(questions.String(), "cat-file", "--batch-check=%(objecttype) %(objectsize) %(objectname)")), "\n")
	questions.Reset()
	// Versions past this many bytes count as there, but are not read.
	budget := 64 << 20
	for i, answer := range answers[:min(len(answers), len(ids))] {
		fields := strings.Fields(answer)
		if len(fields) != 3 || fields[0] != "blob" {
			continue
		}
		size, _ := strconv.Atoi(fields[1])
		ids[i] = fields[2]
		if _, seen := contents[ids[i]]; !seen && size <= budget {
			contents[ids[i]], budget = nil, budget-size
			questions.WriteString(ids[i] + "\n")
		}
	}
	for out := s.git(questions.String(), "cat-file", "--batch"); len(out) > 0; {
		head, rest, _ := bytes.Cut(out, []byte("\n"))
		var id, kind string
		var size int
		if _, err := fmt.Sscan(string(head), &id, &kind, &size); err != nil || size >= len(rest) {
			break
		}
		contents[id], out = rest[:size], rest[size+1:]
	}
	return ids, contents
}

// sameText reports whether a stored version, which is nil if it was not read, is a
// file's content but for the line endings that git converts.
func sameText(version, content []byte) bool {
	return version != nil && (bytes.Equal(version, content) || bytes.Equal(version, bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))))
}

// merged reports whether content is what a merge could make of the earlier content
// and some versions: each line is from one of them, and some line is new.
func merged(content, earlier []byte, versions [][]byte) bool {
	const inVersion, inEarlier = 1, 2
	lines := map[string]int{}
	note := func(text []byte, where int) {
		for line := range bytes.Lines(text) {
			lines[string(bytes.TrimRight(line, "\r\n"))] = where
		}
	}
	for _, version := range versions {
		note(version, inVersion)
	}
	note(earlier, inEarlier)
	brought := false
	for line := range bytes.Lines(content) {
		where := lines[string(bytes.TrimRight(line, "\r\n"))]
		if where == 0 && !match.Listed("<<<<<<< ======= ||||||| >>>>>>>", string(line[:min(len(line), 7)])) {
			return false
		}
		brought = brought || where != inEarlier
	}
	return brought
}
