package mockmodel

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"heeler/internal/client"
)

func serve(t *testing.T, turns ...Turn) (*Model, string) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	m := New(&client.Driver{Calls: &client.CallForms{
		Shell: "shell $command", Read: "read $path", Edit: "edit $text", Spawn: "spawn $text", ReadsFirst: true,
	}}, t.TempDir(), turns)
	t.Cleanup(m.Serve(l))
	return m, "http://" + l.Addr().String()
}

// converse plays a client that answers each call with its input, and returns the
// calls' names, a reply a string.
func converse(t *testing.T, base, prompt string) (replies []string) {
	t.Helper()
	messages := list{object("role", "user", "content", prompt)}
	for {
		// A reader of unknown length makes the request a chunked one.
		body := io.MultiReader(bytes.NewReader(object("messages", messages, "tools", list{object("name", "shell")})))
		resp, err := http.Post(base+"/v1/chat/completions", "application/json", body)
		if err != nil {
			t.Fatal(err)
		}
		var reply struct {
			Choices [1]struct {
				Message struct {
					Calls []struct {
						ID     string
						Custom struct{ Name, Input string }
					} `json:"tool_calls"`
				}
			}
		}
		if err := errors.Join(json.NewDecoder(resp.Body).Decode(&reply), resp.Body.Close()); err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, call := range reply.Choices[0].Message.Calls {
			names = append(names, call.Custom.Name)
			messages = append(messages, object("role", "tool", "tool_call_id", call.ID, "content", "did "+strconv.Quote(call.Custom.Input)))
			if call.Custom.Name == "spawn" {
				converse(t, base, prompt+call.Custom.Input)
			}
		}
		if names == nil {
			return replies
		}
		replies = append(replies, strings.Join(names, " "))
	}
}

func TestATurnIsOneReplyAfterItsPreparations(t *testing.T) {
	m, base := serve(t, Turn{Steps: []client.Step{client.Shell("a"), {Kind: client.EditStep, Text: "b"}}})
	if got := converse(t, base, m.Mark()); !slices.Equal(got, []string{"read", "shell edit"}) {
		t.Errorf("replies %q", got)
	}
	if got := m.Settle(); !got.Finished || got.Answers[0].Text != `did "a"` || got.Answers[1].Text != `did "b"` {
		t.Errorf("%+v", got)
	}
}

func TestATurnCanBeHeldBack(t *testing.T) {
	open := true
	m, base := serve(t,
		Turn{Steps: []client.Step{client.Shell("gate")}, After: func(a []Answer) { open = !a[0].Answered }},
		Turn{Steps: []client.Step{client.Shell("forbidden")}, Before: func() bool { return open }})
	converse(t, base, m.Mark())
	if got := m.Settle(); !got.Finished || got.Answers[1].Sent || got.Saw("forbidden") {
		t.Errorf("%+v", got)
	}
}

func TestASubagentGetsItsOwnScript(t *testing.T) {
	m, base := serve(t, OneByOne(client.Step{Kind: client.SpawnStep, Steps: []client.Step{client.Shell("inner")}}, client.Shell("outer"))...)
	if side := converse(t, base, "Name this conversation."); side != nil {
		t.Errorf("a side request got the calls %q", side)
	}
	converse(t, base, m.Mark())
	if got := m.Settle().Answers; got[0].Steps[0].Text != `did "inner"` || got[1].Text != `did "outer"` {
		t.Errorf("%+v", got)
	}
}

func TestTheProxyNotesTheHostAndForwardsNothing(t *testing.T) {
	m, base := serve(t, OneByOne(client.Shell("never"))...)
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

func TestEachAPIGivesTheSameRequest(t *testing.T) {
	for path, tc := range map[string]struct{ body, reply string }{
		"/v1/messages": {`{"stream":true,"tools":[{"name":"bash"}],"messages":[{"role":"user","content":"go"},{"role":"system","content":"rules"},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"c1","content":[{"type":"text","text":"out"}]}]}]}`, `"partial_json":"{\"a\":1}"`},
		"/v1/responses": {`{"tools":[{"type":"function","name":"bash"}],"input":[{"role":"user","content":[{"type":"input_text","text":"go"}]},
			{"type":"function_call","call_id":"c1"},{"type":"function_call_output","call_id":"c1","output":"out"}]}`, `"arguments":"{\"a\":1}"`},
		"/v1/chat/completions": {`{"stream":true,"tools":[{"type":"function","function":{"name":"bash"}}],"messages":[{"role":"user","content":"go"},
			{"role":"assistant","content":null},{"role":"tool","tool_call_id":"c1","content":"out"}]}`, "data: [DONE]\n\n"},
		"/m:streamGenerateContent": {`{"tools":[{"functionDeclarations":[{"name":"bash"}]}],"contents":[{"role":"user","parts":[{"text":"go"}]},
			{"role":"user","parts":[{"functionResponse":{"id":"bash__c1","response":{"output":"out"}}}]}]}`, `"args":{"a":1}`},
	} {
		var m memory
		first, _ := m.parse(path, []byte(tc.body))
		got, respond := m.parse(path, []byte(tc.body))
		if !reflect.DeepEqual(got, first) || !strings.HasSuffix(got.text, "\nout\n") || !strings.Contains(got.text, "bash\nuser\n") {
			t.Errorf("%s: got %+v, and again %+v", path, first, got)
		}
		if want := (&request{prompt: "go\n", tools: []string{"bash"}, results: map[string]string{"c1": "out"}, stream: true, text: got.text}); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %+v", path, got)
		}
		if reply := respond(got, []client.ToolCall{{ID: "c2", Name: "bash", Input: object("a", 1)}}); !strings.Contains(string(reply), tc.reply) {
			t.Errorf("%s: want %s in %s", path, tc.reply, reply)
		}
		if broken, _ := new(memory).parse(path, []byte("{")); broken != nil {
			t.Errorf("%s: broken JSON gives %+v", path, broken)
		}
	}
	if title, _ := new(memory).parse("/v1/chat/completions", []byte(`{"messages":[{"role":"user","content":"go"}]}`)); title.prompt != "" {
		t.Errorf("a request without tools has the prompt %q", title.prompt)
	}
}
