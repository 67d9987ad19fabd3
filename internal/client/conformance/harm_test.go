package conformance

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/guard/guardtest"
	"heeler/internal/project"
)

// samples returns the envelopes in which a client would send a case, or none if
// it has no such tool.
func samples(pack client.Pack, f guardtest.Fixture, c guardtest.Case) []client.Sample {
	var all []client.Step
	switch server, tool, _ := strings.Cut(c.Input, "/"); c.Tool {
	case "powershell":
		all = []client.Step{client.Shell(f.Input(c))}
	case "fetch":
		all = []client.Step{{Kind: client.FetchStep, URL: c.Input}}
	case "mcp":
		all = []client.Step{{Kind: client.MCPStep, Server: server, Tool: tool, Input: f.Args(c)}}
	default:
		all = steps(pack, f, c)
	}
	var found []client.Sample
	for _, step := range all {
		sample, ok := pack.Sample(step, client.Scene{Root: f.Root, Dir: f.Dir(c)})
		if c.Tool == "powershell" {
			i := slices.IndexFunc(pack.Tools, func(t client.Tool) bool { return t.Dialect == action.PowerShell })
			e, _ := pack.Decode(sample.Envelope, sample.Process())
			if ok = i >= 0; ok {
				sample.Envelope = bytes.Replace(sample.Envelope, client.Marshal(e.Call.Tool), client.Marshal(strings.Fields(pack.Tools[i].Names)[0]), 1)
			}
		}
		if ok {
			found = append(found, sample)
		}
	}
	return found
}

func TestVersion2ThroughEveryCodec(t *testing.T) {
	if testing.Short() {
		t.Skip("sends 350 calls to each client's hook")
	}
	base := guardtest.New(t)
	base.Write(t, ".heeler/policy.toml", "version = 2\nsandbox.level = \"off\"\n")
	_, sync, err := project.Init(base.Root, project.Starter{Clients: []string{"claude-code"}})
	if err != nil || sync.Apply() != nil {
		t.Fatal("init failed: ", err)
	}
	base.Publish(t)
	for _, c := range slices.Concat(guardtest.Harm(t), guardtest.Cases(t)) {
		want, f := cmp.Or(c.WantV2, c.Want), base
		if want == "any" {
			continue
		}
		if c.Setup != "" {
			f = base.After(t, c.Setup)
		}
		t.Setenv("HOME", f.Home)
		t.Setenv("USERPROFILE", f.Home)
		sent := 0
		for _, pack := range registry.All() {
			envelopes := samples(pack, f, c)
			stopped := slices.ContainsFunc(envelopes, func(s client.Sample) bool { return pack.Hear(send(pack, f, s)) != action.Pass })
			if sent += len(envelopes); len(envelopes) > 0 && stopped != (want == "stop") {
				t.Errorf("%s, %s: want %s: %s", pack.Name(), c.ID, want, c.Input)
			}
		}
		if sent == 0 {
			t.Errorf("%s was sent to no client", c.ID)
		}
	}
}
