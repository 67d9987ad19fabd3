package guard

import (
	"cmp"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
)

// codeEffects reads the code that an MCP tool is given to run, in the language
// that an argument or the tool's name says.
func codeEffects(ctx shell.Context, tool words, args []action.Arg) (effects []action.Effect) {
	language := ""
	if i := slices.IndexFunc(args, func(arg action.Arg) bool {
		return slices.Contains([]string{"language", "lang", "runtime", "interpreter", "shell"}, strings.ToLower(arg.Key))
	}); i >= 0 {
		language = strings.ToLower(args[i].Value)
	}
	runs := tool.has("exec", "execute", "run", "eval", "shell", "bash", "terminal", "powershell", "interpreter", "repl", "keys", "interact")
	if !runs || tool.has("browser", "page", "sql", "query") {
		return nil
	}
	for _, word := range tool {
		if language == "" && shell.Interpreter(word) != nil {
			language = word
		}
	}
	for _, arg := range args {
		key, interpreter := words(match.NameWords(arg.Key)), shell.Interpreter(cmp.Or(language, likelyLanguage(arg.Value)))
		if interpreter != nil && key.has("code", "script", "commands", "input", "keys") && !key.has("path", "file", "name", "id") {
			effects = append(effects, shell.Code(ctx, interpreter, arg.Value)...)
		}
	}
	return effects
}

func likelyLanguage(code string) string {
	switch first, _, _ := strings.Cut(strings.TrimSpace(code), " "); first {
	case "import", "from", "def":
		return "python"
	case "const", "let", "await":
		return "javascript"
	}
	return "sh"
}

// wordEffects reads a command that an MCP tool is given as a list of words, or
// without the program that the tool is named after.
func wordEffects(ctx shell.Context, names words, args []action.Arg) []action.Effect {
	var command, list []string
	for _, arg := range args {
		switch strings.ToLower(arg.Key) {
		case "command", "cmd", "program", "executable":
			command = append(command, arg.Value)
		case "args", "argv", "arguments":
			list = append(list, arg.Value)
		}
	}
	if len(command) == 0 && (len(list) == 0 || !names.has("run", "exec", "execute", "command", "shell", "cli", "call", "spawn", "process")) {
		return nil
	}
	whole := len(command) == 1 && len(list) == 0 // which argumentEffects has read
	if all := slices.Concat(command, list); len(command) == 1 || len(all) == 1 {
		command = append(strings.Fields(all[0]), all[1:]...)
	} else {
		command = all
	}
	for _, name := range names {
		if name == "azure" {
			name = "az"
		}
		if len(command) > 0 && !program.Known(command[0]) && command[0] != name && words([]string{"aws", "az", "gcloud", "kubectl", "helm", "terraform", "docker", "gh", "git"}).has(name) {
			return shell.Command(ctx, append([]string{name}, command...))
		}
	}
	if whole {
		return nil
	}
	return shell.Command(ctx, command)
}
