package hook

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/state"
)

// talk is a conversation with Claude Code under version 2.
type talk struct {
	*Hook
	root, id, mode string
	calls          int
}

func newTalk(t *testing.T) *talk {
	t.Helper()
	h, f := newHook(t)
	f.Write(t, ".heeler/policy.toml", "version = 2\n")
	h.Codec, _ = registry.Find("claude-code")
	h.Deadline = time.Minute
	return &talk{Hook: h, root: f.Root, id: "s1", mode: "default"}
}

func (c *talk) send(event, command string) client.Reply {
	return c.Run(envelope("Bash", command, "hook_event_name", event, "session_id", c.id, "transcript_path", "/t", "cwd", c.root,
		"permission_mode", c.mode, "tool_use_id", fmt.Sprint(c.calls)))
}

// try sends a call, and then its end if it ran.
func (c *talk) try(t *testing.T, command string, want action.Decision, ran bool) string {
	t.Helper()
	c.calls++
	out := string(c.send("PreToolUse", command).Stdout)
	if want == action.Pass && strings.Contains(out, "permissionDecision") || want != action.Pass && !strings.Contains(out, `"permissionDecision":"`+string(want)) {
		t.Errorf("%s\nwant %s, got %s", command, want, out)
	}
	if ran {
		c.send("PostToolUse", command)
	}
	return out
}

const editCI = "echo x >> .github/workflows/ci.yml"

func TestOneYesIsEnough(t *testing.T) {
	c := newTalk(t)
	c.try(t, editCI, action.Ask, true)
	c.try(t, "sed -i s/x/y/ ./.github/workflows/ci.yml", action.Pass, true)
	c.try(t, editCI+"; echo x >> .github/workflows/other.yml", action.Ask, false)
	c.try(t, "rm .github/workflows/ci.yml", action.Ask, true)
	c.try(t, "rm .github/workflows/ci.yml", action.Ask, false)

	c.Run(strings.NewReader(`{"hook_event_name": "SessionStart", "source": "compact", "session_id": "s1", "transcript_path": "/t"}`))
	c.try(t, editCI, action.Pass, true)
	c.id = "s2"
	c.try(t, editCI, action.Ask, false)

	c.id = "s1"
	store, _ := c.store(c.root)
	if _, err := store.RevokeAll(c.Now); err != nil {
		t.Fatal(err)
	}
	c.try(t, editCI, action.Ask, false)
}

func TestAYesCarriesOverOnlyForItsSubject(t *testing.T) {
	c := newTalk(t)
	for _, command := range []string{"git push --force origin main", "npx prisma migrate reset", "terraform destroy", "docker compose down -v", "gh pr merge 1"} {
		c.try(t, command, action.Ask, true)
		c.try(t, command, action.Ask, false)
	}
	c.try(t, "ssh deploy@a.example.com uptime", action.Ask, true)
	c.try(t, "ssh deploy@a.example.com 'sudo systemctl restart app'", action.Pass, true)
	c.try(t, "ssh deploy@b.example.com uptime", action.Ask, false)
	c.try(t, "ssh deploy@a.example.com 'docker volume rm data'", action.Ask, false)
}

func TestWhatIsNoYes(t *testing.T) {
	c := newTalk(t)
	c.try(t, editCI, action.Ask, false)
	// Declined, and then another call runs under the same id.
	c.calls--
	c.try(t, "ls", action.Pass, true)
	c.try(t, editCI, action.Ask, false)

	// Nobody was asked, although the client reports the call as finished.
	c.mode = "dontAsk"
	c.try(t, editCI, action.Deny, true)
	c.mode = "default"
	c.try(t, editCI+"; sudo ls", action.Deny, true)
	c.send("PostToolUse", editCI)
	c.try(t, editCI, action.Ask, false)

	c.id = ""
	c.try(t, editCI, action.Ask, true)
	c.try(t, editCI, action.Ask, false)
}

func TestTheGrantThatAStopNamesAnswersItAndNoMore(t *testing.T) {
	c := newTalk(t)
	c.mode = "dontAsk"
	store, _ := c.store(c.root)
	for command, other := range map[string]string{editCI: "echo x >> .gitlab-ci.yml", "npx prisma migrate reset": "dropdb production"} {
		named := regexp.MustCompile("`heeler grant (\\S+) --conversation s1 --only (\\w+)`").FindStringSubmatch(c.try(t, command, action.Deny, false))
		if named == nil {
			t.Fatalf("%s: no grant is named", command)
		}
		if _, err := store.AddGrant(state.Grant{Rule: named[1], Conversation: "s1", Questions: named[2:]}, c.Now, time.Hour); err != nil {
			t.Fatal(err)
		}
		c.try(t, command, action.Pass, true)
		c.try(t, other, action.Deny, false)
		c.id = "s2; reboot"
		if out := c.try(t, command, action.Deny, false); strings.Contains(out, "reboot") {
			t.Errorf("an odd id is offered as part of a command: %s", out)
		}
		c.id = "s1"
	}
}

func TestARefusalSaysWhatElseIsInTheWay(t *testing.T) {
	c := newTalk(t)
	if out := c.try(t, "npm test && sudo make install && cat .env", action.Deny, false); !strings.Contains(out, "No part of this call ran") || !strings.Contains(out, "Also stopped, by secret-files") {
		t.Errorf("got %s", out)
	}
	if out := c.try(t, "cat .env", action.Deny, false); strings.Contains(out, "No part") || strings.Contains(out, "Also") {
		t.Errorf("got %s", out)
	}
}

func TestCopilotAsksOnceForAllOfHeelersHooks(t *testing.T) {
	c := newTalk(t)
	asks := func(name string, user bool, timestamp any) bool {
		c.Codec, _ = registry.Find(name)
		c.User = user
		return strings.Contains(string(c.Run(envelope("bash", editCI, "timestamp", timestamp, "cwd", c.root)).Stdout), `"ask"`)
	}
	// The user declines the first call, so no other hook sees it.
	got := []bool{asks("copilot", true, 1000), asks("copilot", true, 1000), asks("copilot", false, 2000), asks("copilot", true, 2000), asks(client.ClaudeHost, false, "1970-01-01T00:00:02.000Z")}
	if fmt.Sprint(got) != "[true true true false false]" {
		t.Errorf("asked: %v", got)
	}
}
