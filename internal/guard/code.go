package guard

import (
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell"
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
	runs := tool.has("exec", "execute", "run", "eval", "shell", "bash", "terminal", "powershell", "interpreter", "repl")
	if !runs || tool.has("browser", "page", "sql", "query") {
		return nil
	}
	for _, word := range tool {
		if language == "" && shell.Interpreter(word) != nil {
			language = word
		}
	}
	if language == "" {
		language = "sh"
	}
	interpreter := shell.Interpreter(language)
	for _, arg := range args {
		if key := words(match.NameWords(arg.Key)); interpreter != nil && key.has("code", "script", "commands", "input") && !key.has("path", "file", "name", "id") {
			effects = append(effects, shell.Code(ctx, interpreter, arg.Value)...)
		}
	}
	return effects
}
