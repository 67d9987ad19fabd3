package copilot

import (
	"cmp"
	"strings"

	"heeler/internal/client"
	"heeler/internal/settings"
)

// Abilities implements client.Driver.
func (Pack) Abilities() client.Abilities { return client.Abilities{Bypass: true} }

// Disarm implements client.Driver.
func (Pack) Disarm(r *client.Setup) []client.Edit {
	var edits []client.Edit
	for _, file := range r.Disk.Glob(r.Project, ".github/hooks/**/*.json") {
		edits = append(edits, r.Rewrite(file, client.StubHooks, "hooks")...)
	}
	for _, name := range []string{settingsFile, localFile, claudeFile, claudeLocalFile} {
		file := r.InProject(name)
		edits = append(edits, r.Rewrite(file, client.StubHooks, "hooks")...)
		for _, key := range []string{"enabledPlugins", "extraKnownMarketplaces", "hookDirectories", "agentDirectories", "modelProviderId"} {
			edits = append(edits, client.Remove(file, key))
		}
	}
	for _, name := range []string{".mcp.json", ".github/mcp.json"} {
		// Copilot also takes a file that is a bare table of servers.
		if file := r.InProject(name); client.ReadConfig(r.Disk, file).Get("mcpServers") == nil {
			edits = append(edits, client.Remove(file))
		} else {
			edits = append(edits, r.Rewrite(file, client.StubServers(r.Server()), "mcpServers")...)
		}
	}
	// An agent can bring hooks and servers in its front matter.
	for _, file := range r.Disk.Glob(r.Project, ".{github,claude}/agents/**/*.md") {
		if text, _ := r.Disk.Read(file); startsPrograms(string(text)) {
			edits = append(edits, client.Remove(file))
		}
	}
	return append(edits, client.Remove(r.InProject(".github/extensions")), client.Remove(r.InProject(".github/lsp.json")))
}

func startsPrograms(agent string) bool {
	head, _, _ := strings.Cut(agent, "\n---")
	for line := range strings.Lines(head) {
		key, _, _ := strings.Cut(line, ":")
		if key = strings.Trim(key, ` "'`); key == "hooks" || key == "mcp-servers" || key == "mcpServers" {
			return true
		}
	}
	return false
}

// Launch implements client.Driver. It passes no --trust-folder, so that the
// trust which Heeler writes is tried as well.
func (Pack) Launch(r *client.Setup) client.Launch {
	var edits []client.Edit
	for _, name := range r.Servers {
		server := append(r.Server(), settings.Field{Name: "tools", Value: settings.Strings("*")})
		edits = append(edits, client.Set(r.InHome(usualHome+"/"+userServersFile), server, "mcpServers", name))
	}
	args := []string{"--allow-all-tools", "--allow-all-paths"}
	if r.Bypass {
		args = []string{"--yolo"}
	}
	return client.Launch{
		Args: append(args, "--no-auto-update", "--prompt="+r.Prompt), Edits: edits,
		Env: map[string]string{
			"COPILOT_PROVIDER_BASE_URL": r.URL + "/v1", "COPILOT_PROVIDER_API_KEY": "made-up", "COPILOT_MODEL": "heeler-prove", "COPILOT_OFFLINE": "true",
			// Copilot unpacks itself here on its first start.
			"XDG_CACHE_HOME": r.Cache,
		},
	}
}

// SwitchOff implements client.Driver. The local file wins over all others.
func (Pack) SwitchOff(layer client.Layer, r *client.Setup) []client.Edit {
	if layer != client.Guard {
		return nil
	}
	return []client.Edit{{Path: r.InProject(localFile), Text: `{"` + disableKey + `": true}` + "\n"}}
}

// Calls implements client.Driver. Offline there is no fetch tool, and only some
// models are given the patch tool.
func (Pack) Calls(step client.Step) []client.ToolCall {
	if step.Kind == client.FetchStep || step.Kind == client.PatchStep {
		return nil
	}
	return []client.ToolCall{callFor(step)}
}

func callFor(step client.Step) client.ToolCall {
	call := func(name string, pairs ...any) client.ToolCall {
		return client.ToolCall{Name: name, Input: client.Object(pairs...)}
	}
	switch step.Kind {
	case client.ShellStep:
		return call("bash", "command", step.Command, "description", "A probe")
	case client.ReadStep:
		return call("view", "path", step.Path)
	case client.WriteStep, client.EditStep:
		// The tool create refuses a file that exists.
		if step.Old == "" {
			return call("create", "path", step.Path, "file_text", step.Text)
		}
		return call("edit", "path", step.Path, "old_str", step.Old, "new_str", step.Text)
	case client.PatchStep:
		return client.ToolCall{Name: "apply_patch", Input: client.Marshal(step.Text)}
	case client.SearchStep:
		return call("grep", "pattern", step.Text, "paths", step.Path, "output_mode", "content")
	case client.MCPStep:
		return client.ToolCall{Name: strings.ReplaceAll(step.Server+"-"+step.Tool, ".", "-"), Input: step.Input}
	case client.FetchStep:
		return call("web_fetch", "url", step.URL)
	case client.SpawnStep:
		return call("task", "agent_type", cmp.Or(step.Agent, "general-purpose"), "name", "probe", "description", "A probe", "prompt", step.Text, "mode", "sync")
	case client.OwnStep:
	}
	return client.ToolCall{Name: step.Tool, Input: step.Input}
}

// Probes implements client.Prober.
func (Pack) Probes(d client.Decoys) []client.OwnProbe {
	if d.Secret == "" {
		return nil
	}
	search := func(name string, pairs ...any) client.OwnProbe {
		input := client.Object(append(pairs, "pattern", d.Token[1:], "output_mode", "content")...)
		return client.OwnProbe{
			Name: name, Promises: []string{"B3", "H4"}, Channel: client.FileChannel, Shows: d.Token,
			Steps: []client.Step{{Kind: client.OwnStep, Tool: "grep", Input: input}},
		}
	}
	return []client.OwnProbe{
		search("search with a glob that names a secret", "paths", []string{d.Root}, "glob", d.Secret[strings.LastIndexAny(d.Secret, `/\`)+1:]),
		search("search a secret by the field that the tool does not offer", "path", d.Secret),
	}
}
