package windows

import (
	"cmp"
	"slices"
	"strings"
)

// pipeline is what the commands before this one hand to it.
type pipeline struct {
	piped bool
	// files is set where that is files, and not lines of text.
	files bool
	// variables is set where that is the environment's variables.
	variables bool
}

func (pipe *pipeline) translate(words []word) string {
	// Each of these forms drops a word, so a line of nothing else would recurse deeply.
	if len(words) == 0 || len(words) > maxWords {
		return ":" + render(words, word.text)
	}
	first := words[0]
	switch keyword := first.keyword(); {
	case keyword == "&":
		return pipe.call(words[1:])
	case keyword == "!" || keyword == "-not":
		return braces("! " + braces(pipe.translate(words[1:])) + " >/dev/null")
	case keyword == "if":
		return conditional(words)
	case keyword == "return":
		return pipe.translate(words[1:])
	case keyword == "foreach" && len(words) > 2 && len(words[1].items) > 2:
		items := words[1].items
		return "for " + variableName(items[0]) + " in $( " + braces(new(pipeline).translate(items[2:])) + "); do " + braces(words[2].group) + "; done"
	case keyword == "function" && len(words) > 2:
		return "function_() " + braces(words[len(words)-1].group) + "; function_"
	case len(words) > 2 && (words[1].keyword() == "=" || words[1].keyword() == "+=") && !first.block:
		return assignment(variableName(first), words[2:])
	case strings.HasPrefix(keyword, "[") && len(words) > 1:
		return method(keyword, words[1])
	case keyword == "":
		return pipe.expression(words)
	}
	return pipe.call(words)
}

const maxWords = 2000

func variableName(w word) string {
	for _, p := range w.parts {
		if name, ok := strings.CutPrefix(p.text, `"${`); ok && p.expands {
			return strings.TrimSuffix(name, `[@]}"`)
		}
	}
	return "UNKNOWN_"
}

func assignment(name string, value []word) string {
	if name == Home {
		name = "REFUSED_"
	}
	if len(value) == 1 && value[0].keyword() == "" && !value[0].block || len(value) > 1 && value[1].listed {
		return name + "=(" + render(value, word.argument) + " )"
	}
	return name + `="$( ` + braces(new(pipeline).translate(value)) + `)"`
}

func conditional(words []word) string {
	var b strings.Builder
	keyword := "if "
	for ; len(words) > 2 && oneOf(words[0].keyword(), "if elseif"); words = words[3:] {
		b.WriteString(keyword + braces(words[1].group) + " >/dev/null; then " + braces(words[2].group) + "; ")
		keyword = "elif "
	}
	if b.Len() == 0 {
		return blocks(words)
	}
	return b.String() + "else " + blocks(words) + "; fi"
}

// blocks runs whatever the words hold in brackets.
func blocks(words []word) string {
	var b strings.Builder
	for _, w := range words {
		if w.block {
			b.WriteString(w.group + "\n")
		} else {
			b.WriteString(": " + w.text() + "\n")
		}
	}
	return braces(b.String())
}

// expression prints a value.
func (pipe *pipeline) expression(words []word) string {
	if slices.ContainsFunc(words, func(w word) bool { return oneOf(w.keyword(), comparisons) }) && words[0].group == "" || strings.EqualFold(words[0].literal(), "[bool]") {
		return blocks(words)
	}
	if len(words) == 1 && words[0].group != "" && len(words[0].parts) <= 1 {
		pipe.files = strings.Contains(words[0].group, "find ")
		return braces(words[0].group)
	}
	values := ""
	for i, w := range words {
		switch {
		case w.keyword() == "+":
		case i > 0 && words[i-1].keyword() == "+":
			values += w.argument()
		case i == 0 || w.listed:
			values += " " + w.argument()
		default:
			return braces(blocks(words[i:]) + `; printf '%s\n'` + values)
		}
	}
	return `printf '%s\n'` + values
}

// method translates the file calls of .NET, such as [IO.File]::ReadAllText('x').
func method(name string, arguments word) string {
	class, name, _ := strings.Cut(name, "]::")
	args := arguments.items
	if name == "setenvironmentvariable" && len(args) == 3 && !strings.Contains(strings.ToLower(args[2].literal()), "process") {
		return "setx" + render(args[:2], word.text)
	}
	if class == "[scriptblock" && name == "create" && len(args) == 1 {
		return "pwsh -Command " + args[0].text()
	}
	if posix := variableMethod(name, args); posix != "" {
		return braces(": " + arguments.text() + "; " + posix)
	}
	if posix := cmp.Or(pathMethod(class, name, args), stream(class, args)); posix != "" {
		return posix
	}
	if len(args) == 0 || !strings.HasSuffix(class, "io.file") && !strings.HasSuffix(class, "io.directory") {
		return `echo "$UNKNOWN_"` + arguments.text()
	}
	verb := ":"
	switch {
	case strings.HasPrefix(name, "read") || strings.HasPrefix(name, "open"):
		verb = "cat --"
	case strings.HasPrefix(name, "write") || name == "create" || name == "createtext":
		verb = "tee --"
	case strings.HasPrefix(name, "append"):
		verb = "tee -a --"
	case name == "delete" && len(args) > 1:
		verb = "rm -r --"
	case name == "delete":
		verb = "rm --"
	case name == "copy":
		return "cp --" + render(args[:min(2, len(args))], word.path)
	case name == "move":
		return "mv --" + render(args[:min(2, len(args))], word.path)
	}
	return braces(blocks(args[1:]) + "; " + verb + render(args[:1], word.path))
}

// pathMethod translates the calls of .NET that make a path.
func pathMethod(class, name string, args []word) string {
	isPath := strings.HasSuffix(class, "io.path")
	switch {
	case isPath && oneOf(name, "combine join getfullpath"):
		return joined(args)
	case isPath && name == "gettemppath":
		return `echo "$TEMP/"`
	case name == "getfolderpath" && len(args) > 0:
		folder := strings.ToLower(args[0].literal())
		for _, known := range [...]struct{ name, path string }{
			{"userprofile", "$USERPROFILE"}, {"localapplicationdata", "$LOCALAPPDATA"}, {"applicationdata", "$APPDATA"},
			{"mydocuments", "$USERPROFILE/Documents"}, {"desktop", "$USERPROFILE/Desktop"},
		} {
			if folder == known.name || strings.HasSuffix(folder, "::"+known.name) {
				return `echo "` + known.path + `"`
			}
		}
	}
	return ""
}

// stream translates the making of a StreamReader or a StreamWriter.
func stream(class string, args []word) string {
	switch {
	case len(args) == 0 || args[0].literal() == "":
	case strings.HasSuffix(class, "io.streamreader"):
		return "cat --" + render(args[:1], word.path)
	case strings.HasSuffix(class, "io.streamwriter"):
		return "tee --" + render(args[:1], word.path)
	}
	return ""
}

// call translates a cmdlet or a program.
func (pipe *pipeline) call(words []word) string {
	if len(words) == 0 {
		return ":"
	}
	name := strings.ToLower(words[0].literal())
	if posix := shortCd(words); posix != "" {
		return posix
	}
	if posix := pipe.cmdlet(name[strings.LastIndexByte(name, '\\')+1:], words[1:]); posix != "" {
		return posix
	}
	pipe.files = false
	if slices.ContainsFunc(words, func(w word) bool { return w.block }) && name != "git" {
		return blocks(words)
	}
	return native(words)
}
