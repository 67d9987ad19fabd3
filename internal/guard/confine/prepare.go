package confine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard/checkpoint"
	"heeler/internal/guard/scan"
	"heeler/internal/match"
	"heeler/internal/secret"
)

const (
	// MaxMasks bounds the mounts of one call: a thousand take a tenth of a second.
	MaxMasks = 2000
	// maxDecoy is the size above which a file's keys are not kept.
	maxDecoy = 256 << 10
	// quarterHour is in seconds. In every time zone, a day begins with one.
	quarterHour = 15 * 60
)

const withheld = "Heeler withholds this file from the agent's commands. Ask the user for what you need from it.\n"

// Checkout is a project and what its policy hides.
type Checkout struct {
	Root, Home string
	// Policy is the policy's hash.
	Policy string
	// Patterns cover at least every file that Hides may name.
	Patterns []string
	// Hides says whether a rule denies reading the file, and as what.
	Hides func(file string) (kind Kind, hidden bool)
	// Git is the working tree that holds Root, or nil.
	Git *git.Checkout
	// Terms, Hidden and ReadOnly are as in a Plan.
	Terms, Hidden, ReadOnly []string
	// Trees, if set, shares the scan with the rest of the event.
	Trees scan.Trees
}

// Prepare brings the checkout's plan and decoys up to date. Unless a file has
// come or gone, it asks neither the policy nor git.
func (s Store) Prepare(c Checkout, now time.Time) (Plan, error) {
	files := c.Trees.Of(s.State, c.Root).Paths("masks", c.Patterns)
	logins, crowded := atHome(c.Home, c.Patterns)
	old, _ := s.plan(c.Root)

	// An exception may expire overnight, and a link may be pointed elsewhere.
	gitBasis := strconv.FormatInt(now.Unix()/quarterHour, 10) + " " + stamp(filepath.Join(c.Home, ".gitconfig"))
	basis := slices.Concat([]string{c.Policy, gitBasis}, files, logins, crowded, c.ReadOnly)
	if c.Git != nil {
		common, own := git.Dirs(c.Git.Top)
		gitBasis += " " + stamp(filepath.Join(common, "config")) + " " + stamp(filepath.Join(own, "HEAD")) + " " + own
		basis = append(basis, stamp(filepath.Join(own, "index")))
	}
	for _, file := range files[:min(len(files), MaxMasks)] {
		target, _ := os.Readlink(filepath.Join(c.Root, file))
		basis = append(basis, target)
	}
	p := old
	if p.Basis = digest(strings.Join(basis, "\x00")); p.Basis != old.Basis {
		p.Policy, p.Terms, p.Hidden, p.ReadOnly = c.Policy, c.Terms, c.Hidden, c.ReadOnly
		p.Masks = slices.Concat(c.projectMasks(files, match.NewSieve(c.Patterns), old), c.homeMasks(logins, crowded), sshCopies())
	}
	if p.GitBasis = digest(gitBasis); p.GitBasis != old.GitBasis {
		p.readGit(c.Git)
	}
	if c.Git != nil && c.Git.Err != nil {
		return p, c.Git.Err
	}
	if len(p.Masks) > MaxMasks {
		return p, fmt.Errorf("rules deny reading %d untracked files, more than the %d that can be masked; move them into a folder of their own and deny that", len(p.Masks), MaxMasks)
	}
	if err := s.makeDecoys(c.Root, &p, old); err != nil || reflect.DeepEqual(p, old) {
		return p, err
	}
	data, err := json.Marshal(p)
	if err != nil {
		return p, err
	}
	return p, fsys.WriteFile(s.of(c.Root, "plan.json"), data, 0o600)
}

// stamp changes when the file does.
func stamp(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

func (c Checkout) mask(file string) (Mask, bool) {
	kind, hidden := c.Hides(file)
	// A pipe, as a password manager serves, is never opened.
	info, err := os.Stat(file)
	return Mask{Path: fsys.Resolve(file), Name: file, Kind: kind}, hidden && err == nil && info.Mode().IsRegular()
}

func (c Checkout) projectMasks(files []string, sieve *match.Sieve, old Plan) []Mask {
	var masks []Mask
	for len(files) > 0 {
		// The files of one denied folder lie side by side.
		folder, n := deniedFolder(files[0], sieve), 1
		for folder != "" && n < len(files) && strings.HasPrefix(files[n], folder) {
			n++
		}
		var inside []Mask
		for _, file := range files[:n] {
			if m, hidden := c.mask(filepath.Join(c.Root, file)); hidden && !c.committed(m, old) {
				inside = append(inside, m)
			}
		}
		if len(inside) == n && n > maxInFolder {
			inside = []Mask{{Path: filepath.Join(c.Root, folder), Name: filepath.Join(c.Root, folder), Kind: Folder}}
		}
		masks, files = append(masks, inside...), files[n:]
	}
	return masks
}

// deniedFolder returns the topmost folder above a file that a rule names.
func deniedFolder(file string, sieve *match.Sieve) string {
	for i, c := range file {
		if c == '/' && sieve.Within(match.Place{InRoot: match.Fold(file[:i]), Dir: true}) {
			return file[:i+1]
		}
	}
	return ""
}

// committed reports whether git keeps the file. A mount over it would make a
// switch of branches leave the old content. A file whose decoy a script has
// staged does not count.
func (c Checkout) committed(m Mask, old Plan) bool {
	if c.Git == nil || !c.Git.Tracks(filepath.ToSlash(m.Path)) {
		return false
	}
	if !slices.ContainsFunc(old.Masks, func(was Mask) bool { return was.Path == m.Path }) {
		return true
	}
	differs, err := git.Output(c.Git.Command("ls-files", "--modified", "--", ":(literal)"+m.Path))
	return err == nil && len(differs) == 0
}

func (c Checkout) homeMasks(logins, crowded []string) []Mask {
	var masks []Mask
	for _, file := range slices.Compact(slices.Sorted(slices.Values(logins))) {
		if m, hidden := c.mask(file); hidden {
			if m.Kind == Secret {
				m.Kind = Login
			}
			masks = append(masks, m)
		}
	}
	for _, folder := range crowded {
		if _, hidden := c.Hides(filepath.Join(folder, "any")); hidden {
			masks = append(masks, Mask{Path: fsys.Resolve(folder), Name: folder, Kind: Folder})
		}
	}
	return masks
}

// makeDecoys writes those that are missing or older than their file, and removes
// those that are no longer needed.
func (s Store) makeDecoys(root string, p *Plan, old Plan) error {
	before := map[string]Mask{}
	for _, m := range old.Masks {
		before[m.Path] = m
	}
	p.Masks = slices.Clone(p.Masks)
	for i := range p.Masks {
		m := &p.Masks[i]
		was := before[m.Path]
		delete(before, m.Path)
		// Size and time alone would miss a secret that has taken the place of a harmless value.
		m.Stamp, m.Harmless = strconv.FormatUint(checkpoint.Stamp(m.Path, time.Now()), 16), was.Harmless
		if m.Kind == Folder || m.Stamp != "0" && m.Stamp == was.Stamp && m.Kind == was.Kind && (m.Harmless || stamp(s.decoy(root, *m)) != "") {
			continue
		}
		decoy := []byte(withheld)
		content, err := fsys.Read(m.Path, maxDecoy)
		switch {
		case err != nil || m.Kind == Denied:
		case m.Kind == Copy:
			decoy = content
		default:
			decoy = secret.Decoy(m.Name, content)
		}
		if m.Harmless = m.Kind != Copy && bytes.Equal(decoy, content); m.Harmless {
			continue
		}
		if err := keep(s.decoy(root, *m), string(decoy)); err != nil {
			return err
		}
	}
	for _, gone := range before {
		_ = os.Remove(s.decoy(root, gone)) // a folder had none
	}
	return nil
}

// sshCopies lists the files that ssh's system settings include. In a namespace
// they would seem to belong to nobody, and ssh would refuse to start.
func sshCopies() []Mask {
	var masks []Mask
	for queue := []string{"/etc/ssh/ssh_config"}; len(queue) > 0 && len(masks) < maxInFolder; queue = queue[1:] {
		text, _ := fsys.Read(queue[0], maxDecoy) // ssh may not be installed
		for line := range strings.Lines(string(text)) {
			words := strings.Fields(line)
			if len(words) < 2 || !strings.EqualFold(words[0], "Include") {
				continue
			}
			for _, pattern := range words[1:] {
				if !filepath.IsAbs(pattern) {
					pattern = filepath.Join("/etc/ssh", pattern)
				}
				included, _ := filepath.Glob(pattern)
				for _, file := range included {
					masks, queue = append(masks, Mask{Path: fsys.Resolve(file), Name: file, Kind: Copy}), append(queue, file)
				}
			}
		}
	}
	return masks
}
