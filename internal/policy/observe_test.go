package policy

import (
	"fmt"
	"strings"
	"testing"
)

func TestObserveAndLockAcrossExtends(t *testing.T) {
	const own = "[[rule]]\nid = 'own'\neffect = 'deny'\nrun = ['x']\n"
	for _, c := range []struct{ base, project, want string }{
		{"", "observe = true\n" + own, "all true, lockfiles true, own true"},
		{"observe = true", own, "all false, lockfiles true, own false"},
		{"observe = true", "observe = false", "all false, lockfiles false"},
		{"observe = true", "lock = ['lockfiles']", "all false, lockfiles false"},
		{"lock = ['lockfiles']", "observe = true\n" + own, "all false, lockfiles false, own true"},
		{"lock = ['lockfiles']", "[[rule]]\nid = 'lockfiles'\nobserve = true", "is locked"},
		{"lock = ['web-fetch']", "[[exception]]\nid = 'e'\nrule = 'web-fetch'\neffect = 'allow'", "is locked"},
		{"lock = ['secret-files']", "sandbox = {level = 'off', reveal = ['x']}", "standard []"},
		{"lock = ['lockfile']", "", `did you mean "lockfiles"`},
	} {
		p, err := ParseWith("/p", []byte("version = 2\nextends = ['base.toml']\n"+c.project), func(string) ([]byte, error) { return []byte("version = 2\n" + c.base), nil })
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("all %t, lockfiles %t, own %t; %s %v", p.Observe, p.Observes("lockfiles"), p.Observes("own"), p.Sandbox.Level, p.Sandbox.Reveal)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q under %q: got %s, want %s", c.project, c.base, got, c.want)
		}
	}
	for _, key := range []string{"observe = true", "lock = []", own + "observe = true"} {
		if _, err := Parse("/p", []byte("version = 1\n"+key)); !strings.Contains(fmt.Sprint(err), "needs policy version 2") {
			t.Errorf("%s in version 1: %v", key, err)
		}
	}
}
