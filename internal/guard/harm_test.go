package guard_test

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard"
	"heeler/internal/guard/guardtest"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/project"
)

// newBench2 is the fixture after `heeler init` for Claude Code under version 2,
// with everything committed and pushed.
func newBench2(tb testing.TB) *bench {
	tb.Helper()
	b := newBench(tb, "")
	b.Write(tb, ".heeler/policy.toml", "version = 2\nclients = [\"claude-code\"]\nsandbox.level = \"off\"\n")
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

// check judges a labelled call. A stop must come from the case's rule, and its
// advice must pass.
func (b *bench) check(t *testing.T, c guardtest.Case) {
	t.Helper()
	b = b.after(t, c.Setup)
	v := b.judge(b.Call(c))
	byRule := slices.ContainsFunc(v.Stops, func(s action.Stop) bool { return c.Rule == "" || s.Rule == c.Rule })
	if c.Want == "pass" && len(v.Stops) > 0 || c.Want != "pass" && !byRule {
		t.Errorf("%s\nwant %s %s, got %s", c.Input, c.Want, c.Rule, causes(v))
	}
	b.checkAdvice(t, c, v)
	if len(v.Stops) == 0 {
		b.checkNative(t, c)
	}
}

// checkAdvice judges the suggested form, and each command in backquotes.
func (b *bench) checkAdvice(t *testing.T, c guardtest.Case, v action.Verdict) {
	t.Helper()
	for _, stop := range v.Stops {
		for i, form := range strings.Split("`"+stop.Suggested+"`"+stop.Instead, "`") {
			// Heeler's own commands are named for the user to run.
			if i%2 == 0 || form == "" || strings.HasPrefix(form, "heeler ") {
				continue
			}
			if again := b.judge(b.Call(guardtest.Case{Tool: "shell", Input: form, Cwd: c.Cwd})); len(again.Stops) > 0 {
				t.Errorf("%s\nthe suggested %s is stopped too: %s", c.Input, form, causes(again))
			}
		}
	}
}

// checkNative fails if a client's own permissions would stop a call that the guard
// passes. They see a file tool's path, and a command's words.
func (b *bench) checkNative(t *testing.T, c guardtest.Case) {
	t.Helper()
	for _, e := range guard.Effects(b.Call(c), b.Env) {
		place := match.Locate(e.Path, filepath.ToSlash(b.Root), filepath.ToSlash(b.Home))
		for _, rule := range client.NativeRules(b.Policy) {
			paths := map[action.Kind][]string{action.Read: rule.Read, action.Write: rule.Write}[e.Kind]
			if e.Source == "" && match.AnyPath(paths, place) && !match.AnyPath(rule.Except, place) ||
				e.Kind == action.Run && !e.Indirect && !e.Command.Help && match.AnyCommand(rule.Run, e.Command) {
				t.Errorf("%s\npasses, but the native part of %s stops it", c.Input, rule.ID)
			}
		}
	}
}

// One rule's cases run with -run TestHarm/git-push.
func TestHarm(t *testing.T) {
	b := newBench2(t)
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
	b := newBench2(t)
	for _, c := range guardtest.Cases(t) {
		if c.Want = cmp.Or(c.WantV2, c.Want); c.Want != "any" {
			t.Run(c.ID, func(t *testing.T) { b.check(t, c) })
		}
	}
}
