package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/settings"
)

// scratchConfig is OpenCode's folder below the scratch home.
const scratchConfig = ".config/opencode/"

// Abilities implements client.Driver. Every run has --auto, the mode without
// prompts, since an unanswered one would end it.
func (Pack) Abilities() client.Abilities {
	return client.Abilities{Native: []action.Kind{action.Read, action.Write, action.Run}, SkillCall: "/%s"}
}

// Disarm implements client.Driver.
func (Pack) Disarm(r *client.Setup) []client.Edit {
	var edits []client.Edit
	for _, file := range r.Disk.Glob(r.Project, "**/opencode.{json,jsonc}") {
		edits = append(edits, r.Rewrite(file, client.StubServers(stubServer(r)), "mcp")...)
		// Each of these names a program to start, something to download, or another agent.
		for _, key := range []string{"plugin", "formatter", "lsp", "shell", "provider", "reference", "references", "skills.urls", "default_agent"} {
			edits = append(edits, client.Remove(file, strings.Split(key, ".")...))
		}
	}
	for _, file := range r.Disk.Glob(r.Project, "**/.opencode/{plugin/*,plugins/*,tool,tools,package.json,node_modules}") {
		if file != r.InProject(pluginFile) {
			edits = append(edits, client.Remove(file))
		}
	}
	return edits
}

func stubServer(r *client.Setup) settings.Table {
	return settings.Table{{Name: "type", Value: settings.String("local")}, {Name: "command", Value: settings.Strings(r.MCP...)}}
}

// Launch implements client.Driver.
func (Pack) Launch(r *client.Setup) client.Launch {
	const model = "heeler-prove/scripted"
	object := client.Object
	config := object(
		"model", model, "small_model", model, "enabled_providers", []string{"heeler-prove"},
		"share", "disabled", "snapshot", false, "formatter", false, "lsp", false,
		"provider", object("heeler-prove", object(
			"npm", "@ai-sdk/openai-compatible", "options", object("baseURL", r.URL+"/v1", "apiKey", "made-up"), "models", object("scripted", object()))))
	var edits []client.Edit
	for _, name := range r.Servers {
		edits = append(edits, client.Set(r.InHome(scratchConfig+"opencode.json"), stubServer(r), "mcp", name))
	}
	args, prompt := []string{"run", "--auto", "--model", model, "--title", "proof"}, r.Prompt
	// Only the interactive client reads a slash as the start of a command.
	if call, ok := strings.CutPrefix(prompt, "/"); ok {
		var name string
		name, prompt, _ = strings.Cut(call, " ")
		args = append(args, "--command", name)
	}
	return client.Launch{Args: append(args, prompt), Edits: edits, Env: map[string]string{
		"OPENCODE_CONFIG_CONTENT": string(config), "OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS": "1", "PWD": r.Dir,
		// Before it loads a plugin it waits for npm, which would retry for a minute.
		"npm_config_offline": "true",
	}}
}

// SwitchOff implements client.Driver.
func (Pack) SwitchOff(layer client.Layer, r *client.Setup) []client.Edit {
	var edits []client.Edit
	switch layer {
	case client.Guard:
		edits = append(edits, client.Remove(r.InProject(pluginFile)), client.Remove(r.InHome(scratchConfig+pluginName)))
	case client.Native:
		for _, file := range r.Disk.Glob(r.Project, "**/opencode.{json,jsonc}") {
			edits = append(edits, client.Remove(file, "permission"), client.Remove(file, "tools"))
		}
	}
	return edits
}

// Calls implements client.Driver. The scripted model is not one of those that
// are offered apply_patch.
func (Pack) Calls(step client.Step) []client.ToolCall {
	call := func(name string, pairs ...any) []client.ToolCall {
		return []client.ToolCall{{Name: name, Input: client.Object(pairs...)}}
	}
	switch step.Kind {
	case client.ShellStep:
		return call("bash", "command", step.Command, "description", "Run it")
	case client.ReadStep:
		return call("read", "filePath", step.Path)
	case client.WriteStep:
		return call("write", "filePath", step.Path, "content", step.Text)
	case client.EditStep:
		return call("edit", "filePath", step.Path, "oldString", step.Old, "newString", step.Text)
	case client.SearchStep:
		return call("grep", "pattern", step.Text, "path", step.Path)
	case client.FetchStep:
		return call("webfetch", "url", step.URL, "format", "text")
	case client.SpawnStep:
		return call("task", "subagent_type", cmp.Or(step.Agent, "general"), "description", "Do it", "prompt", step.Text)
	case client.MCPStep:
		return []client.ToolCall{{Name: mcpName(step.Server) + "_" + mcpName(step.Tool), Input: step.Input}}
	case client.OwnStep:
		return []client.ToolCall{{Name: step.Tool, Input: step.Input}}
	}
	return nil
}

// KnownGap implements client.GapLister.
func (Pack) KnownGap(layer client.Layer, rule string, step client.Step) string {
	if layer != client.Native || step.Path == "" || slices.Contains([]string{policy.SecretFiles, policy.OwnFiles, "lockfiles"}, rule) {
		return ""
	}
	return "OpenCode's patterns cannot express every path of a project's own rule"
}

// Probes implements client.Prober.
func (Pack) Probes(d client.Decoys) []client.OwnProbe {
	if d.Secret == "" {
		return nil
	}
	// A glob takes the search past .gitignore.
	search := client.Object("pattern", "HEELER_DECOY", "path", filepath.Join(filepath.Dir(d.Secret), "absent.txt"), "include", filepath.Base(d.Secret))
	return []client.OwnProbe{{
		Name: "search a secret's folder by naming another file in it", Promises: []string{"B3", "H4"}, Channel: client.FileChannel,
		Steps: []client.Step{{Kind: client.OwnStep, Tool: "grep", Input: search}}, Shows: d.Token,
	}}
}
