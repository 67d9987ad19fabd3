package client

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

func TestArgsFindsEveryStringWithItsField(t *testing.T) {
	got := Args([]byte(`{"n": 1e999, "a": "x", "list": ["y", null, {"b": "z"}, ["w"]], "empty": {}, "c": "v"}`))
	if want := "[{a x} {list y} {b z} {list w} {c v}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestRepliesAreASCII(t *testing.T) {
	if got := string(ascii(settings.JSON(settings.String("<é😀\x7f>")) + "\n")); got != `"<\u00e9\ud83d\ude00\u007f>"`+"\n" {
		t.Errorf("got %s", got)
	}
}

func TestNativeRulesAreNoWiderThanThePolicy(t *testing.T) {
	const approved = `approved_by = "Lead", expires = 2020-01-01`
	for _, c := range []struct {
		policy, command string
		want            action.Decision
	}{
		{``, "git push", action.Deny},
		{``, "git reset --hard", action.Ask},
		{``, "curl", ""},         // loopback passes
		{``, "git clean -f", ""}, // so does git clean -f -n
		{`presets = ["pull-requests"]`, "git push", ""},
		{`exception = [{id = "e", rule = "git-push", effect = "ask", ` + approved + `}]`, "git push", action.Ask},
		{`exception = [{id = "e", rule = "git-push", effect = "allow", ` + approved + `}]`, "git push", ""},
		{`exception = [{id = "e", rule = "git-push", effect = "ask", run = ["git push origin"], ` + approved + `}]`, "git push", ""},
		{`rule = [{id = "r", effect = "deny", run = ["make deploy", "fly"], except = ["fly status"]}]`, "make deploy", action.Deny},
		{`rule = [{id = "r", effect = "deny", run = ["make deploy", "fly"], except = ["fly status"]}]`, "fly", ""},
		{`rule = [{id = "r", effect = "deny", run = ["make deploy-*"]}]`, "make deploy-*", ""},
	} {
		p, err := policy.Parse(t.TempDir(), []byte("version = 1\n"+c.policy))
		if err != nil {
			t.Fatal(err)
		}
		var got action.Decision
		for _, rule := range NativeRules(p) {
			if slices.ContainsFunc(rule.Prefixes(), func(words []string) bool { return strings.Join(words, " ") == c.command }) {
				got = rule.Effect
			}
		}
		if got != c.want {
			t.Errorf("%s: %s is %q, want %q", c.policy, c.command, got, c.want)
		}
	}
}
