package shell

import (
	"encoding/base64"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell/inline"
	"heeler/internal/guard/shell/program"
)

// shell reads a nested POSIX shell. A script file is out of sight, unless this
// very call wrote it.
func (in *interpreter) shell(c *call) {
	in.arguments(c)
	args := c.Positional()
	if len(args) > 0 && strings.HasPrefix(args[0], "+") {
		args = args[1:]
	}
	switch {
	case c.DryRun:
	case c.Has("-c") && len(args) > 1:
		in.script(args[0], c.set("0", args[1]).set(positional, args[2:]...))
	case c.Has("-c"):
		in.script(strings.Join(args, ""), c.set(positional))
	case len(args) == 0 || c.Has("-s"):
		in.consume(func(text string) { in.script(text, c.set(positional, args...)) })
	default:
		for _, arg := range args {
			in.mayRead(c.scope, arg)
		}
		// A rule on ./deploy.sh is about running it, by whatever shell.
		if script := program.Parse(args); !script.Known {
			in.starts(&script.Command, args, c.scope)
		}
		text := in.content(c.scope, args[0])
		in.consume(func(string) { in.script(text, c.set(positional, args[1:]...)) })
	}
}

// consume hands over the standard input, which is then used up.
func (in *interpreter) consume(f func(text string)) {
	text := in.stdin
	in.stdin = ""
	f(text)
}

// runWritten reads a script that the call has written and now starts by name.
func (in *interpreter) runWritten(c *call) {
	text, ok := in.written[in.abs(c.scope, c.words[0])]
	if !ok {
		return
	}
	words := []string{"sh"}
	if line, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(line, "#!") {
		words = strings.Fields(line[2:])
	}
	in.nested(func() { in.run(append(words, c.words...), c.scope) })
}

func (in *interpreter) powerShell(c *call) {
	for args := c.words[1:]; len(args) > 0; args = args[1:] {
		flag := strings.ToLower(strings.TrimLeft(args[0], "-/"))
		is := func(name string) bool { return flag != "" && strings.HasPrefix(name, flag) }
		switch {
		case args[0] == "-":
		case len(flag) == len(args[0]):
			in.dialect(strings.Join(args, " "), action.PowerShell, c.scope)
			return
		case is("command") && len(args) > 1 && args[1] != "-":
			in.dialect(strings.Join(args[1:], " "), action.PowerShell, c.scope)
			return
		case (is("encodedcommand") || flag == "ec") && len(args) > 1:
			data, _ := base64.StdEncoding.DecodeString(args[1])
			in.dialect(strings.ReplaceAll(string(data), "\x00", ""), action.PowerShell, c.scope)
			return
		case is("file") && len(args) > 1:
			in.dialect(in.content(c.scope, args[1]), action.PowerShell, c.scope)
			return
		case len(args) > 1 && (is("executionpolicy") || flag == "ep" || is("windowstyle") || is("outputformat") || is("inputformat") || is("version")):
			args = args[1:]
		}
	}
	in.consume(func(text string) { in.dialect(text, action.PowerShell, c.scope) })
}

func (in *interpreter) cmd(c *call) {
	i := slices.IndexFunc(c.words, func(word string) bool {
		word = strings.ToLower(strings.TrimLeft(word, "/"))
		return word == "c" || word == "k"
	})
	if i < 0 {
		return
	}
	words := c.words[i+1:]
	if len(words) > 1 {
		// Cmd drops the quotes around a first word that is no program's path.
		first := words[0]
		words = mapped(words, func(word string) string {
			if name, _, _ := strings.Cut(word, " "); strings.Contains(word, " ") && (word != first || strings.Contains(name, "/") || strings.Contains(name, `\`)) {
				return `"` + word + `"`
			}
			return word
		})
	}
	in.dialect(strings.Join(words, " "), action.Cmd, c.scope)
}

// language reads the code that an interpreter is given inline or on its input.
func (in *interpreter) language(c *call) {
	if len(c.Rest) > 0 {
		in.run(c.Rest, c.scope) // python -m
		return
	}
	in.arguments(c)
	code, args := strings.Join(c.All(program.Code), "\n"), c.Positional()
	switch {
	case code != "":
	case len(args) == 0:
		in.consume(func(text string) { code = text })
	default:
		code, args = in.content(c.scope, args[0]), args[1:]
	}
	printed := inline.Printed(inline.Language(c.Reader), code, c.Reader == "javascript" && c.Has("-p", "-pe"))
	if in.printsVariables(printed, c.scope); slices.Contains(printed, inline.DotenvFile) {
		in.implied(func() { in.mayRead(c.scope, ".env") })
	}
	in.code(inline.Language(c.Reader), code, args, c.scope)
}

func (in *interpreter) awk(c *call) {
	c.Args = slices.DeleteFunc(c.Args, func(arg program.Arg) bool {
		_, _, assigns := assignment(arg.Text)
		return arg.Role == program.Edit && assigns
	})
	in.arguments(c)
	in.code(inline.Awk, strings.Join(c.All(program.Pattern), "\n"), nil, c.scope)
}

func (in *interpreter) code(language inline.Language, code string, args []string, s scope) {
	if !in.spend(len(code) / bytesPerStep) {
		return
	}
	glob := func(pattern string) []string {
		if in.stopped {
			return nil
		}
		// Path.glob takes hidden files and glob.glob does not. Only a dot asks for them here.
		return in.matches(in.Disk.ExpandHome(pattern), s, false)
	}
	outer := in.streams
	in.streams = streams{}
	in.translation(func() {
		for _, step := range inline.Scan(language, code, args, glob) {
			there := s
			there.dir = in.abs(s, in.Disk.ExpandHome(step.Dir))
			switch {
			case step.URL != "":
				if in.fetch(s, step.URL, nil); step.Method != "" {
					in.implied(func() { in.run([]string{"curl", "-X", step.Method, step.URL}, s) })
				}
			case step.Script != "":
				in.script(step.Script, there)
			case len(step.Words) > 0 && step.Words[0] == "cd":
				s = in.run(mapped(step.Words, in.Disk.ExpandHome), s).ok.or(worlds{s})[0]
			default:
				in.run(mapped(step.Words, in.Disk.ExpandHome), there)
			}
		}
	})
	in.streams = outer
}
