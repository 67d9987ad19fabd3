package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/fsys"
)

// Observed is the verdict by which a Filter selects the calls that a rule only observed.
const Observed action.Decision = "observed"

// Filter selects lines of the log. The zero value selects all.
type Filter struct {
	Since   time.Time
	Event   Event
	Client  string
	Rule    string
	Verdict action.Decision
	// Conversation is an id, or the start of one.
	Conversation string
	// Stops selects the calls that were stopped or observed.
	Stops bool
	// Last, if above zero, keeps only that many of the newest matches.
	Last int
}

func (f Filter) matches(e Entry) bool {
	return !e.Time.Before(f.Since) && (!f.Stops || e.Stopped() || e.Observed != "") &&
		(f.Event == "" || f.Event == e.Event) &&
		(f.Client == "" || f.Client == e.Client) &&
		(f.Rule == "" || f.Rule == e.Rule) &&
		(f.Verdict == "" || f.Verdict == e.Verdict || f.Verdict == Observed && e.Observed != "") &&
		strings.HasPrefix(e.Conversation, f.Conversation)
}

// ReadLog returns the matching entries in the order written, and how many
// lines were torn or otherwise unreadable.
func (s Store) ReadLog(f Filter) (entries []Entry, skipped int, err error) {
	files, err := s.readLog(func() {})
	for _, file := range files {
		for line := range bytes.Lines(file.data) {
			if len(bytes.TrimSpace(line)) == 0 || f.Stops && plainPass(line) {
				continue
			}
			var e Entry
			if json.Unmarshal(line, &e) != nil || e.Event == "" || e.Time.IsZero() {
				skipped++
			} else if f.matches(e) {
				entries = append(entries, e)
			}
		}
	}
	return Newest(entries, f.Last), skipped, err
}

// plainPass spares decoding most lines. Within a value a quote is escaped.
func plainPass(line []byte) bool {
	return bytes.Contains(line, []byte(`"verdict":"pass"`)) && !bytes.Contains(line, []byte(`"observed"`))
}

// Newest returns the last n entries, or all if n is not above zero.
func Newest(entries []Entry, n int) []Entry {
	if n > 0 && len(entries) > n {
		return entries[len(entries)-n:]
	}
	return entries
}

// logPart is a file of the log, or a line that is waiting to be chained.
type logPart struct {
	path    string
	data    []byte
	waiting bool
}

// readLog reads the whole log, and calls also, with no writing in between.
func (s Store) readLog(also func()) ([]logPart, error) {
	if _, err := os.Stat(s.dir); s.neverWritten(err) {
		return nil, nil
	}
	if unlock, err := s.lock(logLock, logWait); err == nil {
		defer unlock()
		if len(s.lateFiles()) > 0 {
			c := s.openChain()
			c.takeLate()
			c.close()
		}
	}
	also()
	files, err := s.logFiles()
	if err != nil {
		return nil, fmt.Errorf("cannot read the log: %w", err)
	}
	for _, path := range s.lateFiles() {
		if entry, ok := readLate(path); ok {
			files = append(files, logPart{path, entry, true})
		}
	}
	return files, nil
}

func (s Store) logFiles() ([]logPart, error) {
	var files []logPart
	for _, path := range []string{s.path(oldLogFile), s.LogPath()} {
		info, err := os.Stat(path)
		if s.neverWritten(err) {
			continue
		} else if err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is not a regular file; remove it", path)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, logPart{path: path, data: bytes.TrimPrefix(data, []byte(fsys.BOM))})
	}
	return files, nil
}

// RuleCount is what one rule did. Calls that met no rule have an empty Rule.
type RuleCount struct {
	Rule string `json:"rule"`
	Deny int    `json:"deny"`
	Ask  int    `json:"ask"`
	Pass int    `json:"pass"`
	// Observed counts the calls, among those that passed, that the rule would have stopped.
	Observed int `json:"observed,omitempty"`
	// Grants counts the grants that humans gave.
	Grants int       `json:"grants"`
	Last   time.Time `json:"last"`
}

// Summarize counts entries by rule, the rule that stopped most calls first.
func Summarize(entries []Entry) []RuleCount {
	var counts []RuleCount
	index := map[string]int{}
	for _, e := range entries {
		if e.Event != EventCall && e.Event != EventGrant {
			continue
		}
		if _, ok := index[e.Rule]; !ok {
			index[e.Rule] = len(counts)
			counts = append(counts, RuleCount{Rule: e.Rule})
		}
		c := &counts[index[e.Rule]]
		switch {
		case e.Event == EventGrant:
			c.Grants++
		case e.Verdict == action.Deny:
			c.Deny++
		case e.Verdict == action.Ask:
			c.Ask++
		default:
			c.Pass++
		}
		if e.Observed != "" {
			c.Observed++
		}
		if e.Time.After(c.Last) {
			c.Last = e.Time
		}
	}
	slices.SortFunc(counts, func(a, b RuleCount) int {
		return cmp.Or(cmp.Compare(b.Deny+b.Ask+b.Observed, a.Deny+a.Ask+a.Observed), cmp.Compare(a.Rule, b.Rule))
	})
	return counts
}
