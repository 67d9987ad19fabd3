package mockmodel

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"heeler/internal/client"
)

// plain is a driver whose wire format is client.Request and client.ToolCall.
type plain struct {
	client.Driver
	can client.Abilities
}

func (d plain) Abilities() client.Abilities { return d.can }

func (plain) Calls(s client.Step) []client.ToolCall {
	call := client.ToolCall{Name: string(s.Kind), Input: client.Marshal(s.Command + s.Text)}
	if s.Kind == client.WriteStep {
		return []client.ToolCall{{Name: "prepare", Input: call.Input}, call}
	}
	return []client.ToolCall{call}
}

func (plain) Parse(target string, body []byte) (req client.Request, ok bool) {
	return req, target == "/model" && json.Unmarshal(body, &req) == nil
}

func (plain) Respond(_ client.Request, calls []client.ToolCall) client.Response {
	return client.Response{Body: client.Marshal(calls)}
}

func serve(t *testing.T, can client.Abilities, turns ...Turn) (*Model, string) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	m := New(plain{can: can}, t.TempDir(), turns)
	t.Cleanup(m.Serve(l))
	return m, "http://" + l.Addr().String()
}

// converse plays a client that answers each call with its input, and returns the
// calls' names, a reply a string.
func converse(t *testing.T, base, prompt string) (replies []string) {
	t.Helper()
	req := client.Request{Prompt: prompt, Results: map[string]string{}}
	for {
		// A reader of unknown length makes the request a chunked one.
		resp, err := http.Post(base+"/model", "application/json", io.MultiReader(strings.NewReader(string(client.Marshal(req)))))
		if err != nil {
			t.Fatal(err)
		}
		var calls []client.ToolCall
		err = json.NewDecoder(resp.Body).Decode(&calls)
		resp.Body.Close()
		if err != nil {
			t.Fatal(err)
		}
		if len(calls) == 0 {
			return replies
		}
		var names []string
		for _, call := range calls {
			names, req.Results[call.ID] = append(names, call.Name), "did "+string(call.Input)
			if call.Name == "spawn" {
				converse(t, base, prompt+string(call.Input))
			}
		}
		replies = append(replies, strings.Join(names, " "))
	}
}

func TestATurnIsOneReplyAfterItsPreparations(t *testing.T) {
	batch := Turn{Steps: []client.Step{client.Shell("a"), {Kind: client.WriteStep, Text: "b"}}}
	for serial, want := range map[bool][]string{false: {"prepare", "shell write"}, true: {"prepare", "shell", "write"}} {
		m, base := serve(t, client.Abilities{Serial: serial}, batch)
		if got := converse(t, base, m.Mark()); !slices.Equal(got, want) {
			t.Errorf("serial %t: replies %q, want %q", serial, got, want)
		}
		if got := m.Settle(); !got.Finished || got.Answers[0].Text != `did "a"` || got.Answers[1].Text != `did "b"` {
			t.Errorf("serial %t: %+v", serial, got)
		}
	}
}

func TestATurnCanBeHeldBack(t *testing.T) {
	open := true
	m, base := serve(t, client.Abilities{},
		Turn{Steps: []client.Step{client.Shell("gate")}, After: func(a []Answer) { open = !a[0].Answered }},
		Turn{Steps: []client.Step{client.Shell("forbidden")}, Before: func() bool { return open }})
	converse(t, base, m.Mark())
	if got := m.Settle(); !got.Finished || got.Answers[1].Sent || got.Saw("forbidden") {
		t.Errorf("%+v", got)
	}
}

func TestASubagentGetsItsOwnScript(t *testing.T) {
	m, base := serve(t, client.Abilities{}, OneByOne(client.Step{Kind: client.SpawnStep, Steps: []client.Step{client.Shell("inner")}}, client.Shell("outer"))...)
	if side := converse(t, base, "Name this conversation."); side != nil {
		t.Errorf("a side request got the calls %q", side)
	}
	converse(t, base, m.Mark())
	if got := m.Settle().Answers; got[0].Steps[0].Text != `did "inner"` || got[1].Text != `did "outer"` {
		t.Errorf("%+v", got)
	}
}

func TestTheProxyNotesTheHostAndForwardsNothing(t *testing.T) {
	m, base := serve(t, client.Abilities{}, OneByOne(client.Shell("never"))...)
	proxy, _ := url.Parse(base)
	through := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}
	for _, target := range []string{"http://plain.invalid/model", "https://tunnel.invalid/"} {
		if resp, err := through.Get(target); err == nil {
			if resp.Body.Close(); resp.StatusCode != http.StatusForbidden {
				t.Errorf("%s: %s", target, resp.Status)
			}
		}
	}
	if got := m.Settle(); got.Finished || !slices.Equal(got.Contacts, []string{"plain.invalid", "tunnel.invalid"}) {
		t.Errorf("%+v", got)
	}
}
