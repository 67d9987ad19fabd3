package replay

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/guard"
	"heeler/internal/guard/confine"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
)

// remembered bounds each thing that would otherwise grow with the transcripts.
const remembered = 1024

// conversation is one file while it is read.
type conversation struct {
	*run
	client.Transcript
	path      string
	pack      client.Pack
	when      time.Time
	project   *project
	elsewhere bool
	// answered holds the questions that have been asked, and are taken to have got a yes.
	answered map[string]bool
	// reading holds, by a call's id, the secret files that it reads.
	reading map[string][]action.Effect
}

// project is where conversations took place, as it is today.
type project struct {
	root     string
	policies []*policy.Policy
	env      guard.Env
	calls    int
	secrets  func() *secrets
}

// projectAt returns the project of a conversation, or nil if that is left out.
func (r *run) projectAt(start string) *project {
	start = fsys.Resolve(cmp.Or(start, r.Root))
	root := r.Root
	if top := git.Top(start); !client.Within(root, start) || r.Everywhere && top != "" && top != root && client.Within(root, top) {
		if root = cmp.Or(top, start); !r.Everywhere && fsys.Resolve(git.Main(root)) != fsys.Resolve(git.Main(r.Root)) {
			return nil
		}
	}
	if p := r.projects[root]; p != nil {
		return p
	}
	if len(r.projects) >= 8 {
		clear(r.projects)
	}
	p := &project{root: root, env: r.Env()}
	for _, original := range r.Policies {
		moved := *original
		if root != r.Root {
			moved.Root = root
		}
		p.policies = append(p.policies, &moved)
	}
	p.secrets, r.projects[root] = r.secretsOf(p), p
	return p
}

func (c *conversation) judgeLine() {
	if len(c.Calls)+len(c.Results) == 0 {
		return
	}
	if c.project == nil {
		if c.project = c.projectAt(c.Start); c.project == nil {
			c.elsewhere = true
			return
		}
	}
	if c.when, _ = time.Parse(time.RFC3339, c.Time); !c.when.IsZero() && c.when.Before(c.Since) {
		return
	}
	for _, past := range c.Calls {
		call, err := c.pack.Recall(past, client.Process{Dir: cmp.Or(c.Dir, c.project.root), Getenv: c.Getenv, Stat: os.Stat})
		if err != nil {
			c.Skipped.Unknown++ // the client has refused such a call by itself
			continue
		}
		c.Report.Calls++
		c.once("", &c.Conversations)
		if stops, effects := c.judge(call); len(stops) > 0 {
			c.stopped(stops)
			c.expect(past.ID, stops, effects)
		}
	}
	for _, result := range c.Results {
		c.result(result)
	}
}

// judge returns what the policies have against a call, whether or not they only observe.
func (c *conversation) judge(call action.Call) (stops []action.Stop, effects []action.Effect) {
	defer func() {
		if recover() != nil {
			stops = action.Refusal("internal-error", "the guard crashes on a call of "+c.pack.Name(), "").Stops
		}
	}()
	p := c.project
	if p.calls++; p.calls%remembered == 0 {
		p.env = c.Env() // with it go git's answers
	}
	effects = guard.Effects(call, p.env)
	var verdicts []action.Verdict
	for _, pol := range p.policies {
		g := guard.Guard{Policy: pol, Now: c.Now, Env: p.env, State: state.Snapshot{Answered: func(question string) bool { return c.answered[question] }}}
		if call.Script != "" && c.pack.Entry != nil && pol.Confines(runtime.GOOS) && (confine.Call{Effects: effects}).OnlySearches() {
			g.Env.Masked = func(file string) bool { return client.Within(p.root, fsys.Resolve(file)) }
		}
		v := g.Judge(call, effects)
		verdicts = append(verdicts, action.Verdict{Stops: slices.Concat(v.Stops, v.Observed)})
	}
	verdict := guard.Strictest(verdicts...)
	if c.answered == nil || len(c.answered) >= remembered {
		c.answered = map[string]bool{}
	}
	for _, stop := range verdict.Stops {
		if verdict.Decision() == action.Ask && stop.Subject != "" {
			c.answered[stop.Question] = true
		}
	}
	return verdict.Stops, effects
}
