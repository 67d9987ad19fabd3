package gemini

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
)

// The tools that more than one file names.
const (
	shellTool  = "run_shell_command"
	readTool   = "read_file"
	writeTool  = "write_file"
	editTool   = "replace"
	searchTool = "grep_search"
	fetchTool  = "web_fetch"
	agentTool  = "invoke_agent"
	finishTool = "complete_task"
)

var tools = []client.Tool{
	{Names: shellTool, Shape: client.ShellShape, Subject: "command", Dir: "dir_path"},
	{Names: readTool, Shape: client.ReadShape, Subject: "file_path", Then: respell},
	{Names: writeTool + " " + editTool, Shape: client.WriteShape, Subject: "file_path", Then: respell},
	{Names: searchTool + " search_file_content", Shape: client.SearchShape, Subject: "dir_path", Include: "include_pattern", SkipIgnored: true, Unignored: "no_ignore", Then: respell},
	{Names: "read_many_files", Shape: client.SearchShape, Include: "include"},
	{Names: "read_mcp_resource", Shape: client.MCPShape},
	{Names: fetchTool, Shape: client.ProseShape, Then: addresses},
	{Shape: client.ProseShape, Names: `google_web_search glob list_directory list_mcp_resources get_internal_docs activate_skill invoke_agent complete_task
		ask_user write_todos update_topic enter_plan_mode exit_plan_mode tracker_create_task tracker_update_task`},
}

// addresses covers the fetch tool, which fetches every address in its prompt.
func addresses(call *action.Call, _ client.Fields, _ client.Process) error {
	for word := range strings.FieldsSeq(strings.Join(call.Content, " ")) {
		call.Effects = append(call.Effects, client.If(strings.Contains(word, "://"), action.Effect{Kind: action.Fetch, Host: word})...)
	}
	return nil
}

// respell adds what else a file tool may reach.
func respell(call *action.Call, _ client.Fields, proc client.Process) error {
	if call.Effects = respelt(call.Effects); call.Tool == editTool {
		call.Effects = append(call.Effects, guessedTargets(call, proc)...)
	}
	return nil
}

// respelt adds the other files that Gemini may take a path for: it drops NUL and
// a leading "@", and decodes percent signs.
func respelt(effects []action.Effect) []action.Effect {
	for _, respell := range []func(string) string{
		func(path string) string { return strings.ReplaceAll(path, "\x00", "") },
		func(path string) string {
			if rest, marked := strings.CutPrefix(path, "@"); marked {
				return strings.TrimLeft(rest, `/\`)
			}
			return path
		},
		func(path string) string {
			decoded, _ := url.PathUnescape(path)
			return decoded
		},
	} {
		for _, effect := range slices.Clone(effects) {
			if path := respell(effect.Path); path != effect.Path && path != "" {
				effect.Path = path
				effects = append(effects, effect)
			}
		}
	}
	return effects
}

// guessedTargets covers an edit of a relative path that does not exist. Gemini
// then searches the project, and edits the file whose path ends that way.
func guessedTargets(call *action.Call, proc client.Process) []action.Effect {
	var effects []action.Effect
	for _, effect := range call.Effects {
		if filepath.IsAbs(effect.Path) || proc.Stat == nil {
			continue
		}
		if _, err := proc.Stat(filepath.Join(call.Dir, effect.Path)); err == nil {
			continue
		}
		dir, ending := filepath.ToSlash(call.Dir), filepath.ToSlash(effect.Path)
		pick := func(e action.Entry) action.Choice {
			return action.Choice{Take: !e.Dir && filepath.Base(e.Rel) == filepath.Base(ending) && strings.HasSuffix(dir+"/"+e.Rel, ending)}
		}
		effects = append(effects, action.Effect{Kind: action.Write, Path: ".", Tree: &action.Tree{Pick: pick, SkipIgnored: true, Partial: true}})
	}
	return effects
}
