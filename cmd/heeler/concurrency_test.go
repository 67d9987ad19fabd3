package main

import (
	"bytes"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/testutil"
)

func TestSixtyFourHooksAtOnceLoseNoLine(t *testing.T) {
	r := testutil.NewRepo(t).Govern("", "codex")
	var hooks sync.WaitGroup
	for i := range 64 {
		cmd := r.Command(testutil.Heeler(t), "hook", "codex")
		cmd.Stdin = bytes.NewReader(client.Object("session_id", fmt.Sprint("c", i), "tool_use_id", fmt.Sprint(i), "tool_name", "Bash", "tool_input", client.Object("command", "ls")))
		hooks.Go(func() { _ = cmd.Run() }) // a failure shows as a lost line
	}
	hooks.Wait()
	log := r.Must("log", "--format", "json")
	for i := range 64 {
		if n := strings.Count(log, fmt.Sprintf(`"conversation":"c%d"`, i)); n != 1 {
			t.Errorf("call %d has %d lines", i, n)
		}
	}
}

func TestSyncsAtOnceEndAsOneWould(t *testing.T) {
	files := []string{"AGENTS.md", "Ours\n", ".heeler/policy.toml", "version = 1\nclients = [\"" + strings.Join(registry.Names(), `", "`) + "\"]\nsandbox.level = \"off\"\n"}
	control, r := testutil.NewRepo(t, files...), testutil.NewRepo(t, files...)
	control.Must("sync")
	var syncs sync.WaitGroup
	for range 6 {
		cmd := r.Command(testutil.Heeler(t), "sync")
		syncs.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	syncs.Wait()
	if !maps.Equal(control.Snapshot(), r.Snapshot()) {
		t.Error("the trees differ")
	}
}
