package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/scan"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

// The most that is read after one call. The files nearest to the root come first.
const (
	maxRedactedFile  = 1 << 20
	maxRedactedBytes = 4 << 20
)

// Suspects holds the files that are named as secrets, as they are now. It lives
// for one call, and is never stored.
type Suspects struct {
	Policy   *policy.Policy
	names    []string
	contents map[string][]byte
}

// SuspectsOf reads the project's files that are named as secrets. Without a state folder,
// the scan for them is not remembered.
func SuspectsOf(p *policy.Policy, trees scan.Trees, stateHome string) Suspects {
	root := fsys.Resolve(p.Root)
	names := trees.Of(stateHome, root).Paths("secrets of the "+p.Kind.String()+" policy", (&judge{Guard: &Guard{Policy: p}}).secretPatterns())
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) })
	s, budget := Suspects{Policy: p, contents: map[string][]byte{}}, int64(maxRedactedBytes)
	for _, name := range names {
		// What Heeler cannot read, the call could not either.
		file := filepath.ToSlash(filepath.Join(root, name))
		if content, err := fsys.Read(file, min(maxRedactedFile, budget)); err == nil {
			s.names, s.contents[file], budget = append(s.names, file), content, budget-int64(len(content))
		}
	}
	return s
}

// AddAll adds the values of all of them, which asks neither the rules nor git.
func (s Suspects) AddAll(r *secret.Redactor) {
	for _, name := range s.names {
		r.AddFile(name, s.contents[name])
	}
}

// AddSecret adds the values of those that the policy keeps from the agent. What
// is also committed in a readable one, such as .env.example, is public. The working
// copy would not do: a script may have made it from the real file.
func (s Suspects) AddSecret(r *secret.Redactor, g *Guard) {
	c := g.Checkout()
	var hidden []string
	for _, name := range s.names {
		if kind, _ := c.Hides(name); kind == confine.Secret {
			hidden = append(hidden, name)
		} else if secret.IsDotenv(name) && c.Git != nil {
			rel, _ := fsys.Rel(name, c.Git.Top)
			r.AddTemplate(name, []byte(c.Git.Ask("cat-file", "blob", "HEAD:"+rel)))
		}
	}
	for _, name := range hidden {
		r.AddFile(name, s.contents[name])
	}
}

// checkMarks stops a call that would store a redaction mark, and so lose the value
// that it stands for.
func (j *judge) checkMarks(rule *policy.Rule) {
	written := j.written()
	if len(written) == 0 {
		return
	}
	for _, text := range j.texts() {
		for _, m := range secret.Marks(text) {
			if j.alreadyThere(text[m.From:m.To]) {
				continue
			}
			if decision := j.contentDecision(rule); decision != action.Pass {
				j.add(action.Stop{
					Decision: decision, Rule: rule.ID, Cause: "the call would write the mark " + text[m.From:m.To] + " into " + tidy(j.shown(written[0])),
					Reason:  "The mark only stands for a value that you were not shown, and the file would lose that value.",
					Instead: "Edit only the lines without a mark, copy the file with cp, or ask the user to change that line.",
				})
			}
			return
		}
	}
}
