package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"heeler/internal/fsys"
)

// Verification is what a checkout's chain shows.
type Verification struct {
	Repository string `json:"repository,omitempty"`
	Log        string `json:"log"`
	OK         bool   `json:"ok"`
	// Lines counts the chained lines. Seq and Hash are those of the last, to compare
	// with a copy that is kept elsewhere.
	Lines int    `json:"lines"`
	Seq   int64  `json:"seq"`
	Hash  string `json:"hash"`
	// Unchained counts the lines of format 1, Torn those that a crash has cut short, and
	// Waiting those that have not got the lock yet. The chain says nothing of them.
	Unchained int     `json:"unchained"`
	Torn      int     `json:"torn"`
	Waiting   int     `json:"waiting"`
	Breaks    []Break `json:"breaks"`
}

// Break is a place where the chain does not hold.
type Break struct {
	File string `json:"file"`
	// Line is 0 for the file as a whole.
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// maxBreaks bounds a report.
const maxBreaks = 20

// Verify follows the chain through the whole log.
func (s Store) Verify() (Verification, error) {
	var note []byte
	files, err := s.readLog(func() { note, _ = fsys.Read(s.path(headFile), maxFileSize) })
	if err != nil {
		return Verification{}, err
	}
	v := verifier{Verification: Verification{Repository: s.root, Log: s.LogPath(), Breaks: []Break{}}}
	var noted bool
	v.head, noted = parseHead(fsys.Normalize(note))
	for _, file := range files {
		if file.waiting {
			v.Waiting++
			continue
		}
		v.at = Break{File: file.path}
		for line := range bytes.Lines(file.data) {
			v.at.Line++
			v.line(bytes.TrimSpace(line))
		}
	}
	v.at = Break{File: s.LogPath()}
	switch {
	case !noted && v.Lines > 0:
		v.at.File = s.path(headFile)
		v.breakf("this note of the chain's end is missing or damaged, so lines may have been cut from the end")
	case v.Seq < v.head.Seq:
		v.breakf("%s missing from the end", linesAre(v.head.Seq-v.Seq))
	}
	v.OK = len(v.Breaks) == 0
	return v.Verification, nil
}

type verifier struct {
	Verification
	head head
	at   Break
}

func (v *verifier) breakf(format string, args ...any) {
	if v.at.Message = fmt.Sprintf(format, args...); len(v.Breaks) < maxBreaks {
		v.Breaks = append(v.Breaks, v.at)
	}
}

func linesAre(n int64) string {
	if n == 1 {
		return "1 line is"
	}
	return fmt.Sprintf("%d lines are", n)
}

func (v *verifier) line(line []byte) {
	link, chained := linkOf(line)
	end := bytes.LastIndex(line, []byte(hashKey))
	if chained && end >= 0 && string(line[end+len(hashKey):]) == link.Hash+`"}` && hashOf(line[:end]) == link.Hash {
		v.follow(link)
		return
	}
	var e Entry
	switch {
	case len(line) == 0:
	case !chained && json.Unmarshal(line, &e) != nil:
		v.Torn++ // if it was whole once, its number is missed
	case !chained && e.Version == 1:
		v.Unchained++
	default:
		v.breakf("this line was changed or added")
		// Its neighbours are not to blame.
		v.Lines, v.Seq, v.Hash = v.Lines+1, cmp.Or(link.Seq, e.Seq, v.Seq), ""
	}
}

func (v *verifier) follow(link Link) {
	switch {
	case v.Lines == 0:
		if v.head.Oldest > 0 && link.Seq > v.head.Oldest {
			v.breakf("%s missing before this one", linesAre(link.Seq-v.head.Oldest))
		}
	case link.Seq > v.Seq+1:
		v.breakf("%s missing before this one", linesAre(link.Seq-v.Seq-1))
	case link.Seq <= v.Seq:
		v.breakf("this line is number %d, and follows number %d: lines were repeated or moved", link.Seq, v.Seq)
	case v.Hash != "" && link.Prev != v.Hash:
		v.breakf("the line before this one was replaced")
	}
	if link.Seq == v.head.Seq && link.Hash != v.head.Hash {
		v.breakf("this line, or one before it, was replaced")
	}
	v.Lines, v.Seq, v.Hash = v.Lines+1, link.Seq, link.Hash
}
