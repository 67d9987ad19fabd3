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
)

// Filter selects lines of the log. The zero value selects all.
type Filter struct {
	Since   time.Time
	Event   Event
	Client  string
	Rule    string
	Verdict action.Decision
	// Conversation is an id, or the start of one.
	Conversation string
	// Last, if above zero, keeps only that many of the newest matches.
	Last int
}

func (f Filter) matches(e Entry) bool {
	return !e.Time.Before(f.Since) &&
		(f.Event == "" || f.Event == e.Event) &&
		(f.Client == "" || f.Client == e.Client) &&
		(f.Rule == "" || f.Rule == e.Rule) &&
		(f.Verdict == "" || f.Verdict == e.Verdict) &&
		strings.HasPrefix(e.Conversation, f.Conversation)
}

// ReadLog returns the matching entries in the order written, and how many
// lines were torn or otherwise unreadable.
func (s Store) ReadLog(f Filter) (entries []Entry, skipped int, err error) {
	files, err := s.logFiles()
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the log: %w", err)
	}
	for _, data := range files {
		for line := range bytes.Lines(data) {
			if len(bytes.TrimSpace(line)) == 0 {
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
	if f.Last > 0 && len(entries) > f.Last {
		entries = entries[len(entries)-f.Last:]
	}
	return entries, skipped, nil
}

// logFiles reads the old and the current file with no rotation in between.
func (s Store) logFiles() ([][]byte, error) {
	if _, err := os.Stat(s.dir); s.neverWritten(err) {
		return nil, nil
	}
	if unlock, err := s.lock(logLock, logWait); err == nil {
		defer unlock()
	}
	var files [][]byte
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
		files = append(files, data)
	}
	return files, nil
}

// RuleCount is what one rule did. Calls that met no rule have an empty Rule.
type RuleCount struct {
	Rule string `json:"rule"`
	Deny int    `json:"deny"`
	Ask  int    `json:"ask"`
	Pass int    `json:"pass"`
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
		if e.Time.After(c.Last) {
			c.Last = e.Time
		}
	}
	slices.SortFunc(counts, func(a, b RuleCount) int {
		return cmp.Or(cmp.Compare(b.Deny+b.Ask, a.Deny+a.Ask), cmp.Compare(a.Rule, b.Rule))
	})
	return counts
}
