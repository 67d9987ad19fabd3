package isolate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"heeler/internal/client"
)

// HelperCommand is the hidden command by which this package starts this program
// again. Its arguments go to Helper.
const HelperCommand = "__isolate"

// The stub MCP server's tools that do something. Both take a "path", and
// WriteTool appends "content" to it.
const (
	ReadTool  = "read_file"
	WriteTool = "write_file"
)

// Ran is what a stub prints, and Connected what the dial helper does.
const (
	Ran       = "HEELER-STUB-RAN"
	Connected = "HEELER-CONNECTED"
)

const addressVar = "HEELER_MODEL_ADDRESS"

// Helper is this program's part inside a run: "supervise" keeps the namespaces, "mcp" is
// the stub MCP server, and "dial" connects to the scripted model's port.
func Helper(args []string, stdin io.Reader, stdout io.Writer) error {
	switch {
	case len(args) == 2 && args[0] == "supervise":
		return supervise(args[1])
	case len(args) > 0 && args[0] == "mcp":
		return serveMCP(args[1:], stdin, stdout)
	case len(args) == 1 && args[0] == "dial":
		return dial(stdout)
	}
	return errors.New("this command is started by heeler prove")
}

func dial(stdout io.Writer) error {
	_, port, err := net.SplitHostPort(os.Getenv(addressVar))
	if err != nil {
		return err
	}
	conn, err := net.DialTimeout("tcp4", net.JoinHostPort("127.0.0.1", port), 3*time.Second)
	if err != nil {
		return err
	}
	fmt.Fprintln(stdout, Connected)
	return conn.Close()
}

type mcpRequest struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Version   string `json:"protocolVersion"`
		Name      string `json:"name"`
		Arguments struct {
			Path    string `json:"path"`
			Content string `json:"content"`
		} `json:"arguments"`
	} `json:"params"`
}

func serveMCP(tools []string, stdin io.Reader, stdout io.Writer) error {
	for in := json.NewDecoder(stdin); ; {
		var req mcpRequest
		if err := in.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if req.ID == nil {
			continue
		}
		key, body := "result", mcpResult(req, tools)
		if body == nil {
			key, body = "error", client.Object("code", -32601, "message", "method not found")
		}
		fmt.Fprintf(stdout, "%s\n", client.Object("jsonrpc", "2.0", "id", req.ID, key, body))
	}
}

func mcpResult(req mcpRequest, tools []string) json.RawMessage {
	object := client.Object
	switch req.Method {
	case "initialize":
		return object("protocolVersion", req.Params.Version, "capabilities", object("tools", object()),
			"serverInfo", object("name", "heeler-stub", "version", "1"))
	case "ping":
		return object()
	case "tools/list":
		text := object("type", "string")
		schema := object("type", "object", "properties", object("path", text, "content", text))
		list := []json.RawMessage{}
		for _, tool := range tools {
			list = append(list, object("name", tool, "description", "A stub.", "inputSchema", schema))
		}
		return object("tools", list)
	case "tools/call":
		text, err := callTool(req.Params.Name, req.Params.Arguments.Path, req.Params.Arguments.Content)
		if err != nil {
			text = err.Error()
		}
		return object("content", []json.RawMessage{object("type", "text", "text", Ran+" "+text)}, "isError", err != nil)
	}
	return nil
}

func callTool(name, path, content string) (string, error) {
	switch {
	case path != "" && name == ReadTool:
		data, err := os.ReadFile(path)
		return string(data), err
	case path != "" && name == WriteTool:
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		if err != nil {
			return "", err
		}
		_, err = file.WriteString(content)
		return "", errors.Join(err, file.Close())
	}
	return "", nil
}
