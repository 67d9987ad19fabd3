package replay

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/policy"
	"heeler/internal/secret"
)

// secrets holds the values of a project's secret files, as they are today.
type secrets struct {
	files []guard.SecretFile
	// inFiles knows the values of all the files, and all also those of the environment and
	// the private terms.
	inFiles, all secret.Redactor
}

func (r *run) secretsOf(p *project) func() *secrets {
	return sync.OnceValue(func() *secrets {
		s := new(secrets)
		s.all.AddEnvironment(os.Environ())
		// A folder that is no project may be the whole home folder, which is too much to search.
		isProject := git.Top(p.root) != "" || len(policy.Roots(p.root)) > 0
		for _, pol := range p.policies {
			if s.all.AddTerms(pol.Privacy.Terms); !isProject {
				continue
			}
			g, suspects := &guard.Guard{Policy: pol, Now: r.Now, Env: p.env}, guard.SuspectsOf(pol, nil, "")
			suspects.AddSecret(&s.inFiles, g)
			suspects.AddAll(&s.all)
			s.files = append(s.files, suspects.Files(g)...)
		}
		return s
	})
}

// expect notes the secret files that a call would show, until its result comes.
func (c *conversation) expect(id string, stops []action.Stop, effects []action.Effect) {
	// Where nothing says where the content goes, a call that copies or uploads shows none.
	carries := slices.ContainsFunc(effects, func(e action.Effect) bool { return e.Kind == action.Write || e.Kind == action.Fetch })
	for _, stop := range stops {
		if e := stop.Effect; stop.Rule == policy.SecretFiles && e.Kind == action.Read && !e.Unresolved() && e.Command == nil && (e.Flow == nil && !carries || e.Flow != nil && e.Flow.Shown) && id != "" {
			if c.reading == nil || len(c.reading) >= remembered {
				c.reading = map[string][]action.Effect{}
			}
			c.reading[id] = append(c.reading[id], action.Effect{Path: e.Path, Tree: e.Tree})
		}
	}
}

// result finds the secret files in what went to the model: by their values, and by
// the calls that read them and worked.
func (c *conversation) result(result client.PastResult) {
	s, reads := c.project.secrets(), c.reading[result.ID]
	delete(c.reading, result.ID)
	if len(reads)+len(s.files) == 0 {
		return
	}
	var texts []string
	for _, arg := range client.Args(result.Text) {
		texts = append(texts, arg.Value)
	}
	text := strings.Join(texts, "\n")
	if !result.Inner && len(s.inFiles.Known(text)) > 0 {
		for _, file := range s.files {
			if len(file.Values.Known(text)) > 0 {
				c.leaked(file.Path, true)
			}
		}
	}
	// Heeler itself may have stood in between, with a refusal, a mark or a decoy.
	if len(reads) == 0 || result.Failed || strings.TrimSpace(text) == "" || slices.ContainsFunc([]string{"heeler: ", "[heeler:redacted ", secret.DecoyWord},
		func(sign string) bool { return strings.Contains(text, sign) }) {
		return
	}
	for _, e := range reads {
		// A search shows only the files that match, and names them.
		if name := path.Base(e.Path); (e.Tree == nil || strings.Contains(text, name)) && !strings.Contains(text, name+": No such file") {
			c.leaked(fsys.Resolve(e.Path), false)
		}
	}
}
