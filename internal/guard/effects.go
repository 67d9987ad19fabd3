package guard

import (
	"net/url"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell"
	"heeler/internal/guard/shell/windows"
	"heeler/internal/match"
)

// Effects returns all that a call would do, with absolute paths in slash form.
func Effects(call action.Call, env Env) []action.Effect {
	ctx := shell.Context{Disk: env.view(), Git: env.Git, Temp: "/tmp", Var: func(name string) string { return env.Vars[name] }}
	ctx.Dir = ctx.Disk.Trust(call.Dir)
	if len(env.Temp) > 0 {
		ctx.Temp = ctx.Disk.Abs("/", env.Temp[0])
	}
	var effects []action.Effect
	server, tool := "", call.Tool
	for _, effect := range call.Effects {
		switch effect.Kind {
		case action.Read, action.Write, action.Delete:
			effects = append(effects, asOnWindows(ctx, effect)...)
			effect.Path = locate(ctx, effect.Path)
			if effect.Kind == action.Delete && effect.Tree == nil && ctx.Disk.IsDir(effect.Path) {
				effect.Tree, effect.NoFollow = &action.Tree{}, true
			}
		case action.Fetch:
			if strings.HasPrefix(effect.Host, "file:") {
				effect = action.Effect{Kind: action.Read, Path: locate(ctx, effect.Host), Source: effect.Source}
			} else {
				effect.Host = shell.Host(effect.Host)
			}
		case action.MCP:
			server, tool = effect.Server, effect.Tool
		}
		effects = append(effects, effect)
	}
	if call.Script != "" {
		effects = append(effects, shell.Script(ctx, call.Script, call.Dialect)...)
	}
	// A client on any system can have PowerShell for its shell, and may not say so.
	if call.Dialect == "" && !env.Windows && windows.StartsWithCmdlet(call.Script) {
		effects = append(effects, shell.Script(ctx, call.Script, action.PowerShell)...)
	}
	if call.Patch != "" {
		effects = append(effects, eitherWay(ctx, shell.Patch(ctx, call.Patch))...)
	}
	verbs := words(match.NameWords(tool))
	for _, arg := range call.Args {
		effects = append(effects, argumentEffects(ctx, verbs, arg)...)
	}
	names := words(match.NameWords(server + " " + tool))
	return slices.Concat(effects, codeEffects(ctx, verbs, call.Args), wordEffects(ctx, names, call.Args))
}

// asOnWindows returns the effect on the file that a path would be there, if that
// is another. It is judged too, since the disk may be shared with Windows, as
// under WSL. On Windows itself a located path has that form already.
func asOnWindows(ctx shell.Context, effect action.Effect) []action.Effect {
	name, _, _ := strings.Cut(strings.ReplaceAll(effect.Path, `\`, "/"), "::$")
	if name == effect.Path {
		return nil
	}
	plain := locate(ctx, name)
	if plain == locate(ctx, effect.Path) {
		return nil
	}
	effect.Path = plain
	return []action.Effect{effect}
}

// eitherWay adds to the effects of a tool what they would be on Windows.
func eitherWay(ctx shell.Context, effects []action.Effect) []action.Effect {
	for _, effect := range effects {
		effects = append(effects, asOnWindows(ctx, effect)...)
	}
	return effects
}

// locate resolves a path or a file URL that a tool is given.
func locate(ctx shell.Context, name string) string {
	if rest, ok := strings.CutPrefix(name, "file://"); ok {
		if name = strings.TrimPrefix(rest, "localhost"); len(name) > 2 && name[2] == ':' {
			name = name[1:]
		}
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
	}
	// No system reads past a zero byte.
	name, _, _ = strings.Cut(name, "\x00")
	return ctx.Disk.Abs(ctx.Dir, ctx.Disk.ExpandHome(name))
}

// words are the lower-case parts of a name such as "readTextFile" or "dest_path".
type words []string

func (w words) has(wanted ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(wanted, word) })
}

// maxArgument is longer than any path or URL.
const maxArgument = 4096

// argumentEffects guesses what a tool that no pack knows does with one argument,
// from the names of both. Prose, queries and content are never paths.
func argumentEffects(ctx shell.Context, tool words, arg action.Arg) []action.Effect {
	key := words(match.NameWords(arg.Key))
	if key.has("command", "cmd", "commandline") {
		return shell.Script(ctx, arg.Value, "")
	}
	if action.IsPatch(arg.Value) {
		return eitherWay(ctx, shell.Patch(ctx, arg.Value))
	}
	isPath := key.has("path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "source", "src", "destination", "dest", "dst")
	isProse := key.has("text", "content", "contents", "body", "message", "title", "description", "comment", "summary", "query", "q", "pattern", "prompt", "glob", "exclude", "old", "new")
	if arg.Value == "" || len(arg.Value) > maxArgument || strings.Contains(arg.Value, "\n") || isProse && (!isPath || key.has("text", "content", "pattern")) {
		return nil
	}
	switch scheme, _, isURL := strings.Cut(strings.ToLower(arg.Value), "://"); {
	case isURL && slices.Contains([]string{"http", "https", "ws", "wss", "ftp"}, scheme):
		return []action.Effect{{Kind: action.Fetch, Host: shell.Host(arg.Value)}}
	case isURL && scheme != "file":
		return nil
	case isURL:
		isPath = true
	}
	path := locate(ctx, arg.Value)
	if !isPath && !ctx.Disk.IsFile(path) {
		return nil
	}
	if !isPath {
		return []action.Effect{{Kind: action.Read, Path: path}}
	}
	return eitherWay(ctx, pathEffects(ctx, tool, key, path))
}

func pathEffects(ctx shell.Context, tool, key words, path string) []action.Effect {
	read, write := action.Effect{Kind: action.Read, Path: path}, action.Effect{Kind: action.Write, Path: path}
	gone, isDir := action.Effect{Kind: action.Delete, Path: path, NoFollow: true}, ctx.Disk.IsDir(path)
	if isDir {
		gone.Tree = &action.Tree{}
	}
	switch {
	case key.has("destination", "dest", "dst", "output", "out", "new", "to", "save"):
		return []action.Effect{write}
	case tool.has("delete", "remove", "rm", "unlink") && !key.has("repo", "project"):
		return []action.Effect{gone}
	case isDir && !tool.has("move", "rename"), tool.has("list", "ls", "stat", "info", "exists", "tree", "glob"):
		return nil
	case tool.has("move", "rename"):
		if gone.Moved = true; isDir {
			return []action.Effect{gone}
		}
		return []action.Effect{read, gone}
	case key.has("source", "src", "from"):
	case tool.has("write", "edit", "create", "update", "put", "save", "append", "replace", "patch", "insert", "modify", "mkdir", "download"):
		write.Preserves, write.Folder = tool.has("append"), tool.has("directory", "dir", "folder", "mkdir")
		return []action.Effect{write}
	}
	return []action.Effect{read}
}

// WayOut reports whether a call does nothing but look at a broken policy or
// back out of the merge that broke it.
func WayOut(effects []action.Effect) bool {
	found := false
	for _, effect := range effects {
		c := effect.Command
		switch {
		case effect.Kind == action.Read && effect.Tree == nil && strings.HasSuffix(effect.Path, "/.heeler/policy.toml"):
		case effect.Kind != action.Run || slices.Contains(c.Flags, "-c") && c.Program == "git" || slices.Contains(c.Flags, "--config-env"):
			return false
		case commandIs(c, "git status", "git diff", "git merge --abort", "git rebase --abort", "heeler check"):
			found = true
		case commandIs(c, "head", "tail", "cat", "echo"), commandIs(c, "bash -c", "sh -c", "zsh -c"):
			// What these read or run has effects of its own.
		default:
			return false
		}
	}
	return found
}
