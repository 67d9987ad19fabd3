// Package replay judges a user's past conversations under a policy, so that a rule can
// be tried before it bites. It reads transcripts line by line, runs nothing from them,
// and writes nothing.
package replay

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/guard"
	"heeler/internal/policy"
)

// Options says what is replayed, and under which policies.
type Options struct {
	Policies []*policy.Policy
	// Root is the project that the user is in. A conversation that started elsewhere is
	// left out or, with Everywhere, judged as if its own project had the policies.
	Root       string
	Everywhere bool
	Since, Now time.Time
	// Env describes the workstation, anew each time.
	Env    func() guard.Env
	Getenv func(string) string
	// Progress, if set, is told now and then how many bytes are done.
	Progress func(done, total int64)
}

// Report is what the policies would have done.
type Report struct {
	Files int `json:"files"`
	// Conversations counts those with a call, and Interrupted those with a stop.
	Conversations int     `json:"conversations"`
	Interrupted   int     `json:"interrupted"`
	Share         float64 `json:"interrupted_share"`
	Calls         int     `json:"calls"`
	Stopped       int     `json:"stopped"`
	// Elsewhere counts the files that were left out, as another project's.
	Elsewhere int      `json:"elsewhere"`
	Rules     []*Rule  `json:"rules"`
	Secrets   []*Leak  `json:"secrets"`
	Skipped   Skipped  `json:"skipped"`
	Problems  []string `json:"problems"`
}

// Rule is what one rule would have stopped.
type Rule struct {
	Rule          string `json:"rule"`
	Deny          int    `json:"deny"`
	Ask           int    `json:"ask"`
	Conversations int    `json:"conversations"`
	// Examples holds a few causes, with secrets redacted.
	Examples []string `json:"examples"`
}

// Leak is a secret file that has reached a model.
type Leak struct {
	Path string `json:"path"`
	// Current says that a value which the file holds today was sent. Otherwise a call read
	// the file, and what it held then is not known.
	Current       bool      `json:"current"`
	Conversations int       `json:"conversations"`
	Clients       []string  `json:"clients"`
	Last          time.Time `json:"last,omitzero"`
}

// Skipped counts the lines that were not judged.
type Skipped struct {
	Torn    int `json:"torn"`
	Unknown int `json:"unknown"`
	TooLong int `json:"too_long"`
}

// File is a transcript. Without a Pack, its lines tell whose it is.
type File struct {
	Path string
	Pack client.Pack
}

// Find returns the user's own transcripts, and the folders that it looked in.
func Find(w *client.Workstation) (files []File, folders []string) {
	for _, pack := range registry.All() {
		if pack.Transcripts == nil {
			continue
		}
		dir := pack.User.Dir.Path(w)
		folders = append(folders, dir)
		for pattern := range strings.FieldsSeq(pack.Transcripts.Files) {
			for _, path := range w.Disk.Glob(dir, pattern) {
				files = append(files, File{path, pack})
			}
		}
	}
	return files, folders
}

// Named returns the files at the paths; of a folder, the JSON Lines files below it.
func Named(paths []string) (files []File, err error) {
	for _, path := range policy.Unique(paths) {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %s; name a transcript, or none for all of yours", path, fsys.Cause(err))
		}
		found := []string{path}
		if info.IsDir() {
			found = client.Disk{}.Glob(path, "**/*.jsonl")
		}
		for _, file := range found {
			files = append(files, File{Path: file})
		}
	}
	return files, nil
}

// run is one replay.
type run struct {
	Options
	Report
	done, total int64
	rules       map[string]*Rule
	leaks       map[string]*Leak
	// counted holds what has been counted once for a conversation.
	counted  map[tally]bool
	projects map[string]*project
}

type tally struct{ client, conversation, what string }

// Run replays the files.
func Run(files []File, o Options) *Report {
	r := newRun(o)
	sizes := make([]int64, len(files))
	for i, file := range files {
		if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() && info.ModTime().Before(o.Since) {
			sizes[i] = -1
		} else if err == nil {
			sizes[i], r.total = info.Size(), r.total+info.Size()
		}
	}
	for i, file := range files {
		if sizes[i] < 0 {
			continue
		}
		before := r.done
		if err := r.open(file); err != nil {
			r.Problems = append(r.Problems, fmt.Sprintf("%s: %s", file.Path, fsys.Cause(err)))
		}
		r.done = before
		r.advance(int(sizes[i]))
	}
	return r.report()
}

func newRun(o Options) *run {
	return &run{Options: o, rules: map[string]*Rule{}, leaks: map[string]*Leak{}, counted: map[tally]bool{}, projects: map[string]*project{}}
}

func (r *run) open(file File) error {
	if info, err := os.Stat(file.Path); err == nil && file.Pack != nil && !info.Mode().IsRegular() {
		return fs.ErrInvalid // opening a pipe would wait for ever
	}
	f, err := os.Open(file.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	return r.read(file, f)
}

func (r *run) advance(n int) {
	if r.done += int64(n); r.Progress != nil {
		r.Progress(r.done, r.total)
	}
}

func (r *run) report() *Report {
	r.Rules = slices.SortedFunc(maps.Values(r.rules), func(a, b *Rule) int {
		return cmp.Or(cmp.Compare(b.Deny+b.Ask, a.Deny+a.Ask), cmp.Compare(a.Rule, b.Rule))
	})
	r.Secrets = slices.SortedFunc(maps.Values(r.leaks), func(a, b *Leak) int { return cmp.Compare(a.Path, b.Path) })
	r.Rules, r.Secrets, r.Problems = append([]*Rule{}, r.Rules...), append([]*Leak{}, r.Secrets...), append([]string{}, r.Problems...)
	if r.Conversations > 0 {
		r.Share = float64(r.Interrupted) / float64(r.Conversations)
	}
	return &r.Report
}

// once adds one to a count, if the conversation has not done so yet.
func (c *conversation) once(what string, count *int) {
	if key := (tally{c.pack.Name(), cmp.Or(c.Conversation, c.path), what}); !c.counted[key] {
		c.counted[key] = true
		*count++
	}
}

// The examples of one rule.
const maxExamples, maxExample = 3, 300

// stopped counts a call once for each rule that objects, by its strictest stop.
func (c *conversation) stopped(stops []action.Stop) {
	c.Stopped++
	c.once("interrupted", &c.Interrupted)
	for i, stop := range stops {
		if slices.ContainsFunc(stops[:i], func(s action.Stop) bool { return s.Rule == stop.Rule }) {
			continue
		}
		rule := cmp.Or(c.rules[stop.Rule], &Rule{Rule: stop.Rule})
		c.rules[stop.Rule] = rule
		if c.once("rule "+stop.Rule, &rule.Conversations); stop.Decision == action.Deny {
			rule.Deny++
		} else {
			rule.Ask++
		}
		if len(rule.Examples) < maxExamples {
			rule.Examples = policy.Unique(append(rule.Examples, c.project.secrets().all.ForRecord(stop.Cause, maxExample)))
		}
	}
}

func (c *conversation) leaked(path string, current bool) {
	path = filepath.FromSlash(c.project.secrets().all.ForRecord(path, 4096))
	leak := cmp.Or(c.leaks[path], &Leak{Path: path})
	c.leaks[path], leak.Current, leak.Clients = leak, leak.Current || current, policy.Unique(append(leak.Clients, c.pack.Name()))
	if c.once("file "+path, &leak.Conversations); c.when.After(leak.Last) {
		leak.Last = c.when
	}
}
