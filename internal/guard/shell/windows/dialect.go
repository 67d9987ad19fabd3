package windows

import (
	"regexp"
	"strings"
	"sync"

	"heeler/internal/action"
)

// commandStart matches what stands before the first word of a command.
const commandStart = `(?:^|[;&|\n({])[ \t]*`

var quoted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)@'\r?\n.*?\n'@|@"\r?\n.*?\n"@|<#.*?#>|'[^']*'|"[^"]*"|<<[^<\n]*\n.*`)
})

// code returns a script without its strings and what follows a here-document, but for
// the signs of a language that show even there.
func code(script string) string {
	return quoted().ReplaceAllStringFunc(script, func(text string) string {
		switch {
		case strings.HasPrefix(text, "<<"), text[0] == '"' && strings.Contains(text, "$(<"):
			return "<"
		case strings.HasPrefix(text, `"%`) && strings.Contains(text, `%\`):
			return "%NAME%"
		}
		return "''"
	})
}

// mark is a form that works in one language alone.
type mark struct {
	dialect action.Dialect
	form    *regexp.Regexp
}

// The first mark that a script has decides.
var marks = sync.OnceValue(func() []mark {
	return []mark{
		{action.PowerShell, regexp.MustCompile(`(?i)\$env:|\$null\b|\]::| -recurse\b|` + commandStart +
			`(?:(?:` + strings.ReplaceAll(verbs, " ", "|") + `)-[a-z]+(?:\s|$)|\$\w+ *=|(?:gc|gci|ri|sls|iex|iwr|irm) |cmd(?:\.exe)? /[a-z] )`)},
		{action.Cmd, regexp.MustCompile(`(?i)^[^;]*?(?:%[a-z_]\w\w+%|` + commandStart +
			`@?(?:(?:rd|rmdir|del|erase|dir|copy|move) (?:[^;&|\n]* )?(?:/[a-z])+(?: |$)|(?:rd|del|dir)/|(?:cd|for) /[dfr] |if (?:not )?exist ))[^;]*$`)},
		{action.PowerShell, regexp.MustCompile(`(?:^|\s)(?:[A-Za-z]:|\.\.?|~)\\`)},
		{action.POSIX, regexp.MustCompile(`<|/dev/null|\\\r?\n|\\;|\$\{\w+:?[-=+%#]|` + commandStart +
			`(?:\w+=|(?:rm|cp|mv) (?:-\w+ )*(?:--\w|-n )|(?:export|source|unset|alias|eval|then|done|fi|esac|for \w+ in|\[\[?)(?:\s|$))`)},
	}
})

// Dialect returns the language of a script on Windows whose client does not say which shell
// it has. That is PowerShell by default, but Git Bash or cmd if the user has chosen so, and
// the agent then writes for that one.
func Dialect(script string) action.Dialect {
	text := code(script)
	for _, m := range marks() {
		if m.form.MatchString(text) {
			return m.dialect
		}
	}
	return action.PowerShell
}

// Several reports whether a script has more than one command or pipeline.
func Several(script string) bool {
	text := strings.ReplaceAll(strings.Trim(code(script), "&; \t\r\n"), ">&", "")
	return strings.ContainsAny(text, ";&\n") || strings.Contains(text, "||")
}
