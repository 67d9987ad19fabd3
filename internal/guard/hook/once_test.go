package hook

import (
	"strings"
	"sync"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/guard/state"
)

func TestTwoHooksJudgeACallOnce(t *testing.T) {
	h, f := newHook(t)
	user := *h
	user.User = true
	for _, command := range []string{"ls", "git push"} {
		var replies [2]client.Reply
		var both sync.WaitGroup
		for i, hook := range []*Hook{h, &user} {
			both.Go(func() { replies[i] = hook.Run(envelope("Bash", command, "tool_use_id", command)) })
		}
		both.Wait()
		if string(replies[0].Stdout) != string(replies[1].Stdout) || strings.Contains(string(replies[0].Stdout), "deny") != (command != "ls") {
			t.Errorf("%s: %s and %s", command, replies[0].Stdout, replies[1].Stdout)
		}
	}
	store, _ := h.store(f.Root)
	if entries, _, _ := store.ReadLog(state.Filter{}); len(entries) != 2 {
		t.Errorf("logged %+v", entries)
	}
}

func TestAnAnswerIsHandedOverOnceAndOnlyToTheOtherHook(t *testing.T) {
	store := state.Open(t.TempDir(), "/project")
	judged := 0
	for i, user := range []bool{false, true, true, true, false, false} {
		claim := store.Claim("call", user)
		if claim.Shared == nil {
			judged |= 1 << i
			claim.Share(state.Answer{Decision: action.Pass})
		}
		claim.Release()
	}
	if judged != 0b101101 {
		t.Errorf("judged %06b", judged)
	}
}

func TestAHookWithoutAHomeBlocks(t *testing.T) {
	h, _ := newHook(t)
	h.Process.Getenv = func(string) string { return "" }
	for _, h.User = range []bool{false, true} {
		if reply := h.Run(envelope("Bash", "cat ~/.aws/credentials")); !strings.Contains(string(reply.Stdout), "denied by no-home") {
			t.Errorf("got %s", reply.Stdout)
		}
		h.Process.Dir = t.TempDir()
	}
}
