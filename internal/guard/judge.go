package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/family"
	"heeler/internal/guard/forecast"
	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/policy"
)

// judge is the work on one call.
type judge struct {
	*Guard
	call       action.Call
	effects    []action.Effect
	disk       *files
	root, home folder
	folders    map[string]folder
	stops      []action.Stop
	// lock is nil until the lock file is needed.
	lock []lockEntry
	// yes holds the stops that the user has answered earlier.
	yes   []action.Stop
	world *family.World
	// outcomes is the forecast, and relies the stops that a checkpoint stands in for.
	outcomes []forecast.Outcome
	relies   []action.Stop
	// rewritten is the present text of the file that the call writes, once read.
	rewritten *string
}

func (g *Guard) newJudge(call action.Call, effects []action.Effect) *judge {
	j := &judge{Guard: g, call: call, effects: effects, disk: newFiles(g.Env), folders: map[string]folder{}}
	j.root, j.home = j.folder(g.Policy.Root), j.folder(g.Env.Home)
	return j
}

func (j *judge) check(effect action.Effect) {
	if effect.Kind == action.Unreadable {
		j.add(action.Stop{
			Decision: action.Deny, Rule: Limit, Effect: effect, Cause: effect.Source,
			Reason: "The guard denies what it cannot read to the end.", Instead: "Split it into smaller commands, or write long text with a file tool.",
		})
		return
	}
	if effect.Folder {
		return
	}
	if effect.Kind == action.Run && effect.Command != nil {
		for _, task := range match.Tasks(effect.Command) {
			j.check(action.Effect{Kind: action.Run, Command: task, Source: effect.Source})
		}
	}
	subject := j.subject(effect)
	if effect.Tree != nil && j.reachesInside(subject) {
		j.walk(subject)
	}
	for i := range j.Policy.Rules {
		rule := &j.Policy.Rules[i]
		if decision := j.decide(rule, subject); decision != action.Pass {
			j.object(rule, decision, effect)
		}
	}
}

// decide returns what one rule says to one effect, after exceptions and grants.
func (j *judge) decide(rule *policy.Rule, s *subject) action.Decision {
	if s.Path == "" {
		if !j.coversCall(rule, s) {
			return action.Pass
		}
		return j.granted(rule, j.excepted(rule, s, match.Place{}), s, match.Place{})
	}
	// Each name of the file counts by itself: an exception for a link's name
	// says nothing of what it points to.
	decision := action.Pass
	for _, place := range s.places {
		if j.coversFile(rule, s, place) {
			decision = stricter(decision, j.granted(rule, j.excepted(rule, s, place.Place), s, place.Place))
		}
	}
	return decision
}

func (j *judge) coversCall(rule *policy.Rule, s *subject) bool {
	if s.Kind == action.Run && (s.Command == nil || s.Command.Help) {
		return false
	}
	if rule.Predicate != "" {
		logic := predicateOf(rule)
		return logic.run != nil && s.Kind == action.Run && logic.run(j, rule, s.Command) || logic.call != nil && logic.call(j, rule, s)
	}
	switch s.Kind {
	case action.Run:
		return match.AnyCommand(rule.Run, s.Command) && !match.AnyCommand(rule.Except, s.Command)
	case action.Fetch:
		return match.AnyHost(rule.Fetch, s.Host) && !match.AnyHost(rule.Except, s.Host)
	case action.MCP:
		return anyTool(rule.MCP, s.Effect) && !anyTool(rule.Except, s.Effect)
	}
	return false
}

func (j *judge) coversFile(rule *policy.Rule, s *subject, p place) bool {
	if rule.Predicate == "" {
		return !s.onlyInside && covers(rule, s.Kind, p)
	}
	logic := predicateOf(rule)
	return logic.file != nil && (logic.contents || !s.onlyInside) && logic.file(j, rule, s, p)
}

func covers(rule *policy.Rule, kind action.Kind, p place) bool {
	patterns := pathTargets(rule.Targets, kind)
	if len(patterns) == 0 {
		return false
	}
	// A key is a key wherever it lies, while a project's rules are about the project.
	if rule.ID == policy.SecretFiles && rule.Origin.File == "" {
		p.Place = p.anywhere()
	}
	return match.AnyPath(patterns, p.Place) && !match.AnyPath(rule.Except, p.Place)
}

func pathTargets(t policy.Targets, kind action.Kind) []string {
	if kind == action.Read {
		return t.Read
	}
	return t.Write
}

// anyTool is match.AnyTool, also for clients that do not name the server. There
// only a pattern that names the tool can tell.
func anyTool(patterns []string, e action.Effect) bool {
	if name := e.Server + "_" + e.Tool; e.Joined {
		for i, c := range name {
			if (c == '_' || c == '-') && match.AnyTool(patterns, name[:i], name[i+1:]) {
				return true
			}
		}
		return false
	}
	if e.Server != "" {
		return match.AnyTool(patterns, e.Server, e.Tool)
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if _, tool, narrowed := strings.Cut(pattern, "/"); narrowed && tool != "*" {
			pattern = "*/" + tool
		}
		return match.AnyTool([]string{pattern}, "", e.Tool)
	})
}

// excepted returns the rule's effect as its exceptions leave it.
func (j *judge) excepted(rule *policy.Rule, s *subject, p match.Place) action.Decision {
	if rule.Observed && !j.observing {
		return action.Pass
	}
	decision := rule.Effect
	for _, e := range j.Policy.Exceptions {
		if e.Rule == rule.ID && e.Part == rule.Part && !rule.Locked && !e.Expires.Passed(j.Now) && (e.Empty() || narrowedTo(e.Targets, s.Effect, p)) &&
			strictness(e.Decision()) < strictness(decision) && (!e.FixturesOnly() || j.tracked(s, p)) {
			decision = e.Decision()
		}
	}
	return decision
}

// tracked reports whether git has the file at the place. Without git nothing
// tells a fixture from a secret but the policy's word.
func (j *judge) tracked(s *subject, p match.Place) bool {
	i := slices.IndexFunc(s.places, func(named place) bool { return named.Place == p })
	if i < 0 {
		return false
	}
	repo := j.checkout(fsys.Parent(s.places[i].path))
	return repo == nil || repo.Tracks(s.places[i].path)
}

func narrowedTo(t policy.Targets, e action.Effect, p match.Place) bool {
	switch e.Kind {
	case action.Read, action.Write, action.Delete:
		return match.AnyPath(pathTargets(t, e.Kind), p)
	case action.MCP:
		return anyTool(t.MCP, e)
	}
	return e.Kind == action.Fetch && match.AnyHost(t.Fetch, e.Host) || e.Command != nil && slices.ContainsFunc(t.Run, func(pattern string) bool {
		return match.Command(pattern, e.Command) && !pushesMore(pattern, e.Command)
	})
}

// granted turns an ask that a human has answered into a pass.
func (j *judge) granted(rule *policy.Rule, decision action.Decision, s *subject, p match.Place) action.Decision {
	answers := func(grant state.Grant) bool {
		return grant.Rule == rule.ID &&
			(len(grant.Paths)+len(grant.MCP) == 0 || match.AnyPath(grant.Paths, p) || s.Kind == action.MCP && anyTool(grant.MCP, s.Effect))
	}
	if decision == action.Ask && slices.ContainsFunc(j.State.Grants, answers) {
		return action.Pass
	}
	return decision
}

// secretAt returns what secret-files, with its exceptions, says to reading a file.
func (j *judge) secretAt(p place) action.Decision { return j.secretUnless(j.inGit, p) }

func (j *judge) secretUnless(inGit func(name string) bool, p place) action.Decision {
	decision, read := action.Pass, &subject{Effect: action.Effect{Kind: action.Read}, places: []place{p}}
	for i := range j.Policy.Rules {
		if rule := &j.Policy.Rules[i]; rule.ID == policy.SecretFiles && j.namedSecret(rule, p) && j.reallySecret(rule, p, false, inGit) {
			decision = stricter(decision, j.excepted(rule, read, p.Place))
		}
	}
	return decision
}

func commandIs(c *action.Command, patterns ...string) bool { return match.AnyCommand(patterns, c) }
