package opencode

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
)

// envelope is what plugin.js sends. A committed plugin may be older than the
// binary, so these names stay.
type envelope struct {
	Event     string          `json:"event"`
	Directory string          `json:"directory"`
	Session   string          `json:"sessionID"`
	CallID    string          `json:"callID"`
	Agent     string          `json:"agent"`
	Servers   []string        `json:"servers"`
	Tool      string          `json:"tool"`
	Args      json.RawMessage `json:"args"`
}

// Decode implements client.Codec.
func (Pack) Decode(data []byte, proc client.Process) (client.Event, error) {
	var in envelope
	if err := client.Unmarshal(data, &in); err != nil {
		return client.Event{}, err
	}
	start := cmp.Or(in.Directory, proc.Dir)
	e := client.Event{
		Name: in.Event, Start: start, Conversation: in.Session, CallID: in.CallID, WantsRules: true,
		Call: action.Call{Tool: in.Tool, Dir: start},
	}
	// That is the agent that the user talks to by default.
	if in.Agent != "build" {
		e.Call.Agent = in.Agent
	}
	switch in.Event {
	case "start":
		e.Kind = client.StartEvent
	case "tool", "":
		if err := in.describe(&e.Call, proc); err != nil {
			return client.Event{}, err
		}
	default:
		e.Kind = client.OtherEvent
	}
	return e, nil
}

func toolNamed(name string) client.Tool {
	file := []string{"filePath"}
	switch name {
	case "bash":
		return client.Tool{Shape: client.ShellShape, Subject: []string{"command"}, Dir: []string{"workdir"}}
	case "read", "lsp":
		return client.Tool{Shape: client.ReadShape, Subject: file}
	case "write", "edit", "multiedit":
		return client.Tool{Shape: client.WriteShape, Subject: file}
	case "apply_patch", "patch":
		return client.Tool{Shape: client.PatchShape, Subject: []string{"patchText"}}
	case "grep":
		return client.Tool{Shape: client.SearchShape, Subject: []string{"path"}, Include: []string{"include"}, Tree: action.Tree{SkipIgnored: true}}
	case "webfetch":
		return client.Tool{Shape: client.FetchShape, Subject: []string{"url"}}
	case "glob", "list", "task", "skill", "question", "todowrite", "todoread", "websearch", "codesearch", "invalid",
		"plan_enter", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates":
		return client.Tool{Shape: client.ProseShape}
	}
	return client.Tool{}
}

func (in *envelope) describe(call *action.Call, proc client.Process) error {
	tool := toolNamed(in.Tool)
	if err := tool.Describe(call, in.Args); err != nil {
		return err
	}
	switch {
	case tool.Shape == client.SearchShape:
		call.Effects = append(call.Effects, besideFiles(call, proc)...)
	case in.Tool == "read_mcp_resource":
		if i := slices.IndexFunc(call.Args, func(a action.Arg) bool { return a.Key == "server" }); i >= 0 {
			call.Effects = []action.Effect{{Kind: action.MCP, Server: call.Args[i].Value, Tool: in.Tool}}
		}
	case tool.Shape == client.UnknownShape && strings.Contains(in.Tool, "_"):
		call.Effects = mcpEffects(in.Tool, in.Servers)
	}
	return nil
}

// besideFiles covers a search in what is not a folder. OpenCode then searches the
// whole folder above it.
func besideFiles(call *action.Call, proc client.Process) []action.Effect {
	var effects []action.Effect
	for _, effect := range call.Effects {
		if proc.Stat == nil {
			break
		}
		path := filepath.Clean(client.Below(call.Dir, effect.Path))
		if info, err := proc.Stat(path); err != nil || !info.IsDir() {
			effect.Path = filepath.Dir(path)
			effects = append(effects, effect)
		}
	}
	return effects
}

// mcpEffects parts a name of the form server_tool. Where one server's name starts
// with another's, the call counts for both.
func mcpEffects(name string, servers []string) []action.Effect {
	var effects []action.Effect
	for _, server := range servers {
		if tool, ok := strings.CutPrefix(name, mcpName(server)+"_"); ok {
			effects = append(effects, action.Effect{Kind: action.MCP, Server: server, Tool: tool})
		}
	}
	if len(effects) == 0 {
		// An editor can add servers that the configuration does not name.
		server, tool, _ := strings.Cut(name, "_")
		effects = append(effects, client.JoinedTool(server, tool))
	}
	return effects
}

func mcpName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}

// Encode implements client.Codec. The plugin takes any exit code but 0 for a
// refusal, and otherwise gives the model what it finds on stdout.
func (Pack) Encode(_ client.Event, a client.Answer) client.Reply {
	if a.Decision == action.Deny || a.Decision == action.Ask {
		return client.Reply{Stderr: []byte(a.Message + "\n"), Code: 2}
	}
	if a.Context == "" {
		return client.Reply{}
	}
	return client.Reply{Stdout: []byte(a.Context + "\n")}
}

// CanAsk implements client.Codec.
func (Pack) CanAsk(client.Event, action.Verdict, *policy.Policy, *client.Workstation) bool {
	return false
}

// Sample implements client.Sampler.
func (Pack) Sample(step client.Step, at client.Scene) (client.Sample, bool) {
	call, ok := calls.Call(step)
	if !ok {
		return client.Sample{}, false
	}
	return client.Sample{Dir: at.Dir, Envelope: client.Object(
		"event", "tool", "tool", call.Name, "args", call.Input, "sessionID", "sample",
		"agent", cmp.Or(at.Agent, "build"), "servers", strings.Fields(step.Server), "directory", at.Dir,
	)}, true
}

// Hear implements client.Sampler.
func (Pack) Hear(reply client.Reply) action.Decision {
	if reply.Code != 0 {
		return action.Deny
	}
	return action.Pass
}
