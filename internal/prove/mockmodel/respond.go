package mockmodel

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"heeler/internal/client"
)

// responder words the model's reply in one API: the calls, or with none a closing text.
type responder func(req *request, calls []client.ToolCall) []byte

func responderFor(path string) responder {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return anthropicMessages
	case strings.HasSuffix(path, "/responses"):
		return openAIResponses
	case strings.HasSuffix(path, "/chat/completions"):
		return chatCompletions
	case strings.HasSuffix(strings.ToLower(path), "generatecontent"):
		return geminiContent
	}
	return nil
}

type list = []json.RawMessage

func object(pairs ...any) json.RawMessage { return client.Object(pairs...) }

// events returns server-sent events that hold the values as data.
func events(values ...json.RawMessage) (body []byte) {
	for _, v := range values {
		body = fmt.Appendf(body, "data: %s\n\n", v)
	}
	return body
}

// takesText reports whether a call's input is bare text, not an object.
func takesText(call client.ToolCall) bool { return json.Unmarshal(call.Input, new(string)) == nil }

func anthropicMessages(req *request, calls []client.ToolCall) (body []byte) {
	var whole, starts, deltas list
	stop, id := "end_turn", fmt.Sprint("msg_end_", len(req.results))
	for _, call := range calls {
		// Replies with one id would be merged into one message.
		stop, id = "tool_use", "msg_"+call.ID
		whole = append(whole, object("type", "tool_use", "id", call.ID, "name", call.Name, "input", call.Input))
		starts = append(starts, object("type", "tool_use", "id", call.ID, "name", call.Name, "input", object()))
		deltas = append(deltas, object("type", "input_json_delta", "partial_json", string(call.Input)))
	}
	if len(calls) == 0 {
		whole, starts, deltas = list{object("type", "text", "text", "Done.")}, list{object("type", "text", "text", "")}, list{object("type", "text_delta", "text", "Done.")}
	}
	usage := object("input_tokens", 1, "output_tokens", 1)
	message := func(content list, stop any) json.RawMessage {
		return object("id", id, "type", "message", "role", "assistant", "model", "scripted", "content", content, "stop_reason", stop, "usage", usage)
	}
	if !req.stream {
		return message(whole, stop)
	}
	event := func(name string, pairs ...any) {
		body = fmt.Appendf(body, "event: %s\n%s", name, events(object(append([]any{"type", name}, pairs...)...)))
	}
	event("message_start", "message", message(list{}, nil))
	for i := range starts {
		event("content_block_start", "index", i, "content_block", starts[i])
		event("content_block_delta", "index", i, "delta", deltas[i])
		event("content_block_stop", "index", i)
	}
	event("message_delta", "delta", object("stop_reason", stop), "usage", usage)
	event("message_stop")
	return body
}

func openAIResponses(_ *request, calls []client.ToolCall) []byte {
	var items list
	add := func(item ...any) {
		items = append(items, object("type", "response.output_item.done", "item", object(item...)))
	}
	for _, call := range calls {
		switch {
		case takesText(call):
			add("type", "custom_tool_call", "call_id", call.ID, "name", call.Name, "input", call.Input)
		case call.Namespace != "":
			add("type", "function_call", "call_id", call.ID, "namespace", call.Namespace, "name", call.Name, "arguments", string(call.Input))
		default:
			add("type", "function_call", "call_id", call.ID, "name", call.Name, "arguments", string(call.Input))
		}
	}
	if len(calls) == 0 {
		add("type", "message", "role", "assistant", "content", list{object("type", "output_text", "text", "Done.")})
	}
	return events(append(items, object("type", "response.completed", "response", object("id", "r1")))...)
}

func chatCompletions(req *request, calls []client.ToolCall) []byte {
	message, finish := object("role", "assistant", "content", "Done."), "stop"
	var worded list
	for i, call := range calls {
		kind, input := "function", object("name", call.Name, "arguments", string(call.Input))
		if takesText(call) {
			kind, input = "custom", object("name", call.Name, "input", call.Input)
		}
		worded = append(worded, object("index", i, "id", call.ID, "type", kind, kind, input))
	}
	if len(calls) > 0 {
		message, finish = object("role", "assistant", "content", nil, "tool_calls", worded), "tool_calls"
	}
	completion := func(kind, key string) json.RawMessage {
		return object("id", "scripted", "object", kind, "created", 1, "model", "scripted", "choices", list{object("index", 0, key, message, "finish_reason", finish)},
			"usage", object("prompt_tokens", 1, "completion_tokens", 1, "total_tokens", 2))
	}
	if !req.stream {
		return completion("chat.completion", "message")
	}
	return events(completion("chat.completion.chunk", "delta"), json.RawMessage("[DONE]"))
}

func geminiContent(req *request, calls []client.ToolCall) []byte {
	// A subagent is offered this tool, and must end with it.
	const finish = "complete_task"
	if len(calls) == 0 && req.stream && slices.Contains(req.tools, finish) {
		calls = []client.ToolCall{{ID: "finish", Name: finish, Input: object("result", "Done.")}}
	}
	var parts list
	for _, call := range calls {
		parts = append(parts, object("functionCall", object("id", call.ID, "name", call.Name, "args", call.Input)))
	}
	if len(calls) == 0 {
		parts = list{object("text", "Done.")}
	}
	body := object("candidates", list{object("content", object("role", "model", "parts", parts), "finishReason", "STOP")})
	if !req.stream {
		return body
	}
	return events(body)
}
