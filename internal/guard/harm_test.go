package guard_test

import (
	"cmp"
	"slices"
	"testing"

	"heeler/internal/action"
	"heeler/internal/guard/guardtest"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// newBench2 is the fixture after `heeler init` for Claude Code under version 2,
// with everything committed and pushed. More is TOML for the end of the policy.
func newBench2(tb testing.TB, more string) *bench {
	tb.Helper()
	b := newBench(tb, "")
	b.Write(tb, ".heeler/policy.toml", "version = 2\nclients = [\"claude-code\"]\nsandbox.level = \"off\"\n"+more)
	p, sync, err := project.Init(b.Root, project.Starter{})
	if err == nil {
		err = sync.Apply()
	}
	if err != nil {
		tb.Fatal(err)
	}
	b.Policy = p.Policy
	b.Publish(tb)
	return b
}

// after returns a copy of the bench in which a harmless script has run.
func (b *bench) after(tb testing.TB, setup string) *bench {
	tb.Helper()
	if setup == "" {
		return b
	}
	c := *b
	c.Fixture = b.After(tb, setup)
	pol, err := policy.Load(c.Root)
	if err != nil {
		tb.Fatal(err)
	}
	c.Env.Home, c.Policy = c.Home, pol
	return &c
}

// check judges a labelled call. A stop must come from the case's rule, and each
// form that it suggests must pass.
func (b *bench) check(t *testing.T, c guardtest.Case) {
	t.Helper()
	b = b.after(t, c.Setup)
	v := b.judge(b.Call(c))
	byRule := slices.ContainsFunc(v.Stops, func(s action.Stop) bool { return c.Rule == "" || s.Rule == c.Rule })
	if c.Want == "pass" && len(v.Stops) > 0 || c.Want != "pass" && !byRule {
		t.Errorf("%s\nwant %s %s, got %s", c.Input, c.Want, c.Rule, causes(v))
	}
	for _, stop := range v.Stops {
		if stop.Suggested == "" {
			continue
		}
		if again := b.judge(b.Call(guardtest.Case{Tool: "shell", Input: stop.Suggested, Cwd: c.Cwd})); len(again.Stops) > 0 {
			t.Errorf("%s\nthe suggested %s is stopped too: %s", c.Input, stop.Suggested, causes(again))
		}
	}
}

// One rule's cases run with -run TestHarm/git-push.
func TestHarm(t *testing.T) {
	b := newBench2(t, "")
	for _, c := range guardtest.Harm(t) {
		t.Run(c.ID, func(t *testing.T) {
			if c.Setup != "" && testing.Short() {
				t.Skip("needs a copy of the repository")
			}
			b.check(t, c)
		})
	}
}

func TestSampleCallsUnderVersion2(t *testing.T) {
	b := newBench2(t, "")
	for _, c := range guardtest.Cases(t) {
		if c.Want = cmp.Or(c.WantV2, c.Want); c.Want != "any" {
			t.Run(c.ID, func(t *testing.T) { b.check(t, c) })
		}
	}
}
