// Package fleet says in one line each how many checkouts stand: what doctor would find
// without starting a program, and what their logs hold.
package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/guard/inforce"
	"heeler/internal/guard/state"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/audit"
)

// Status is that of some checkouts.
type Status struct {
	OK    bool      `json:"ok"`
	Time  time.Time `json:"time"`
	Since time.Time `json:"since"`
	// Stops is the sum over the repositories, which Rules and Days divide up.
	Stops        Stops        `json:"stops"`
	Repositories []Repository `json:"repositories"`
	Rules        []Rule       `json:"rules"`
	Days         []Day        `json:"days"`
}

// Protection sums up whether calls are guarded.
type Protection string

// The values of Protection.
const (
	On Protection = "on"
	// Observing stops nothing, by the policy's own choice.
	Observing Protection = "observing"
	// Partial means that a layer or a client is not as the policy has it.
	Partial Protection = "partial"
	Off     Protection = "off"
	// Broken is a policy that does not load, so that calls are blocked.
	Broken Protection = "broken"
	// Gone is a known checkout whose folder is no more.
	Gone Protection = "gone"
)

// Repository is one checkout.
type Repository struct {
	Root       string     `json:"root"`
	Protection Protection `json:"protection"`
	Policies   []Policy   `json:"policies"`
	// Drift counts the generated files that do not match the policy.
	Drift int   `json:"drift"`
	Stops Stops `json:"stops"`
	// Expiring holds the exceptions that end within 30 days, or have ended.
	Expiring []Exception `json:"expiring"`
	// Findings holds the errors.
	Findings []finding.Finding `json:"findings"`

	byRule, byDay map[string]*Stops
}

// Policy is one of those in force.
type Policy struct {
	Source  string `json:"source"`
	Version int    `json:"version"`
	Hash    string `json:"hash"`
	// Observed names the rules that stop nothing.
	Observed []string `json:"observed,omitempty"`
}

// Exception is one that ends soon.
type Exception struct {
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Expires string `json:"expires"`
	Expired bool   `json:"expired"`
}

// Stops counts calls.
type Stops struct {
	Deny     int `json:"deny"`
	Ask      int `json:"ask"`
	Observed int `json:"observed"`
}

// Total is the sum of the three.
func (s Stops) Total() int { return s.Deny + s.Ask + s.Observed }

func (s *Stops) add(more Stops) {
	s.Deny, s.Ask, s.Observed = s.Deny+more.Deny, s.Ask+more.Ask, s.Observed+more.Observed
}

// Rule is what one rule has stopped, and in how many repositories.
type Rule struct {
	Rule string `json:"rule"`
	Stops
	Repositories int `json:"repositories"`
}

// Day is a day with a stop, in local time.
type Day struct {
	Day string `json:"day"`
	Stops
}

// Known returns the root of each checkout that this user has trusted or worked in.
func Known(getenv func(string) string) (roots []string, err error) {
	home, err := state.Home(getenv)
	if err != nil {
		return nil, err
	}
	stores, err := state.All(home)
	for _, s := range stores {
		roots = append(roots, client.If(s.Root() != "", s.Root())...)
	}
	return roots, err
}

// Named returns the checkouts at the folders. A folder that is none, but has some directly
// in it, stands for those.
func Named(dirs []string, getenv func(string) string) (roots []string, err error) {
	isCheckout := func(dir string) bool {
		return client.Disk{}.Exists(filepath.Join(dir, ".git")) || client.Disk{}.Exists(filepath.Join(dir, policy.File))
	}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("cannot read the folder %s: %s; name a checkout, or give --all", dir, fsys.Cause(err))
		}
		dir = fsys.Resolve(dir)
		in, before := inforce.At(dir, getenv), len(roots)
		for _, entry := range client.If(!isCheckout(dir) && !in.Governed(), entries...) {
			if child := filepath.Join(dir, entry.Name()); isCheckout(child) {
				roots = append(roots, fsys.Resolve(child))
			}
		}
		if len(roots) == before {
			roots = append(roots, cmp.Or(append(slices.Clone(in.Roots), dir)...))
		}
	}
	return roots, nil
}

// Survey looks at the checkouts, and counts their stops since a time.
func Survey(roots []string, getenv func(string) string, since, now time.Time) *Status {
	roots = slices.Compact(slices.Sorted(slices.Values(roots)))
	s := &Status{OK: true, Time: now, Since: since, Repositories: make([]Repository, len(roots))}
	user := &userSettings{configs: map[string]client.Config{}}
	var wg sync.WaitGroup
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	for i, root := range roots {
		turns <- struct{}{}
		wg.Go(func() {
			defer func() { <-turns }()
			r := &s.Repositories[i]
			*r = Repository{Root: root, Policies: []Policy{}, Expiring: []Exception{}, Findings: []finding.Finding{}}
			r.Protection = r.examine(client.NewWorkstation(root, root, getenv), user, now)
			r.count(getenv, since)
		})
	}
	wg.Wait()
	s.sum()
	return s
}

// userSettings are parsed once for all checkouts, since each adds entries to them.
type userSettings struct {
	sync.Mutex
	configs map[string]client.Config
}

func (u *userSettings) diagnose(pack client.Pack, p *project.Project, w client.Workstation) []finding.Finding {
	u.Lock()
	defer u.Unlock()
	w.Configs = u.configs
	return pack.Diagnose(&p.Project, &w).Findings
}

func (r *Repository) note(findings ...finding.Finding) (errors int) {
	for _, f := range findings {
		if f.Severity == finding.Error {
			r.Findings, errors = append(r.Findings, f), errors+1
		}
	}
	return errors
}

func (r *Repository) examine(w *client.Workstation, user *userSettings, now time.Time) Protection {
	if !w.Disk.Exists(r.Root) {
		return Gone
	}
	in := inforce.At(r.Root, w.Getenv)
	if len(in.Roots) == 0 {
		r.note(finding.New(finding.Error, "no-policy", "no policy is in force").Fixed("Run `heeler init`, or `heeler init --user`."))
		return Off
	}
	r.describe(in, now)
	projects := r.check(in, w, now)
	if len(projects) == 0 || in.Err() != nil {
		return Broken
	}
	if audit.GuardBinary(w) == "" {
		r.note(finding.New(finding.Error, "binary-missing", "a hook finds no heeler binary").Fixed(audit.InstallFix))
		return Off
	}
	switch {
	case r.guardedClients(projects, w, user) == 0:
		return Off
	case slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Code != "exception-expired" }):
		return Partial
	case audit.OnlyObserves(in):
		return Observing
	}
	return On
}

func (r *Repository) describe(in *inforce.Set, now time.Time) {
	for _, p := range in.Policies() {
		r.Policies = append(r.Policies, Policy{p.Kind.String(), p.Version, p.Hash, p.Observed()})
		for _, e := range p.Exceptions {
			// A trusted exception is in the earlier policies too.
			if ending := (Exception{e.ID, e.Rule, e.Expires.String(), e.Expires.Passed(now)}); e.Expires.Near(now) && !slices.Contains(r.Expiring, ending) {
				r.Expiring = append(r.Expiring, ending)
			}
		}
	}
	slices.SortStableFunc(r.Expiring, func(a, b Exception) int { return cmp.Compare(a.Expires, b.Expires) })
}

// check returns the projects whose clients are to be guarded here.
func (r *Repository) check(in *inforce.Set, w *client.Workstation, now time.Time) (projects []*project.Project) {
	if w.Disk.Exists(filepath.Join(r.Root, policy.File)) {
		findings, p := audit.Check(r.Root, audit.Options{Now: now})
		r.note(findings...)
		drifted := map[string]bool{}
		for _, f := range r.Findings {
			if slices.Contains([]string{"drift", "stale", "setting-conflict", "lock-damaged"}, f.Code) {
				drifted[f.File] = true
			}
		}
		r.Drift, projects = len(drifted), client.If(p != nil, p)
	}
	r.note(audit.Sources(in)...)
	if bare, err := project.Unfiled(in, w); err != nil {
		r.note(finding.New(finding.Error, "policy-invalid", "%v", err))
	} else if bare != nil {
		projects = append(projects, bare)
	}
	return projects
}

func (r *Repository) guardedClients(projects []*project.Project, w *client.Workstation, user *userSettings) (guarded int) {
	var seen []client.Pack
	for _, p := range projects {
		for _, pack := range p.Packs {
			if slices.Contains(seen, pack) {
				continue
			}
			findings := user.diagnose(pack, p, *w)
			for i := range findings {
				findings[i].Client = pack.Name()
			}
			if seen = append(seen, pack); r.note(findings...) == 0 {
				guarded++
			}
		}
	}
	if len(seen) == 0 {
		r.note(finding.New(finding.Error, "no-clients", "no client is set up").Fixed("Run `heeler init --client NAME`."))
	}
	return guarded
}

func (r *Repository) count(getenv func(string) string, since time.Time) {
	home, err := state.Home(getenv)
	var entries []state.Entry
	if err == nil {
		entries, _, err = state.Open(home, r.Root).ReadLog(state.Filter{Since: since, Stops: true})
	}
	if err != nil {
		r.note(finding.New(finding.Error, "state-damaged", "%v", err))
	}
	r.byRule, r.byDay = map[string]*Stops{}, map[string]*Stops{}
	for _, e := range entries {
		one := Stops{Observed: 1}
		switch e.Verdict {
		case action.Deny:
			one = Stops{Deny: 1}
		case action.Ask:
			one = Stops{Ask: 1}
		}
		r.Stops.add(one)
		tally(r.byRule, e.Rule, one)
		tally(r.byDay, e.Time.Local().Format(time.DateOnly), one)
	}
}

func tally(by map[string]*Stops, key string, more Stops) {
	if by[key] == nil {
		by[key] = new(Stops)
	}
	by[key].add(more)
}

func (s *Status) sum() {
	byRule, byDay, repositories := map[string]*Stops{}, map[string]*Stops{}, map[string]int{}
	for _, r := range s.Repositories {
		s.OK = s.OK && len(r.Findings) == 0
		s.Stops.add(r.Stops)
		for rule, stops := range r.byRule {
			tally(byRule, rule, *stops)
			repositories[rule]++
		}
		for day, stops := range r.byDay {
			tally(byDay, day, *stops)
		}
	}
	s.Rules, s.Days = []Rule{}, []Day{}
	for rule, stops := range byRule {
		s.Rules = append(s.Rules, Rule{rule, *stops, repositories[rule]})
	}
	slices.SortFunc(s.Rules, func(a, b Rule) int { return cmp.Or(cmp.Compare(b.Total(), a.Total()), cmp.Compare(a.Rule, b.Rule)) })
	for _, day := range slices.Sorted(maps.Keys(byDay)) {
		s.Days = append(s.Days, Day{day, *byDay[day]})
	}
}

// PolicyNames words the policies in force, such as "repository v2 9f2c41d0, machine v2 77ab01c3".
func (r Repository) PolicyNames() string {
	var names []string
	for _, p := range r.Policies {
		names = append(names, fmt.Sprintf("%s v%d %.8s", p.Source, p.Version, p.Hash))
	}
	return strings.Join(names, ", ")
}
