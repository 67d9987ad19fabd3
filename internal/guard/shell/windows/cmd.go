package windows

import (
	"cmp"
	"slices"
	"strings"
)

// Cmd translates a command line of cmd.exe. It reports false if the line is
// nested too deeply.
func Cmd(line string) (posix string, ok bool) {
	var b strings.Builder
	operator := ""
	line = strings.NewReplacer("^\r\n", "", "^\n", "").Replace(line)
	for rest := line; rest != ""; {
		var words []word
		var redirects, next string
		if words, redirects, next, rest = cmdCommand(rest); len(words) > maxWords {
			return "", false
		}
		if len(words) > 0 || redirects != "" {
			b.WriteString(operator + cmdStatement(words) + redirects)
			operator = next
		}
	}
	return b.String(), true
}

// cmdCommand reads one command, and the operator after it.
func cmdCommand(text string) (words []word, redirects, operator, rest string) {
	for {
		text = strings.TrimLeft(text, " \t\r,()")
		redirect := strings.TrimLeft(text[:min(len(text), 1)], "12") + text[min(len(text), 1):min(len(text), 3)]
		var w word
		switch {
		case strings.HasPrefix(text, "&&"), strings.HasPrefix(text, "||"):
			return words, redirects, " " + text[:2] + " ", text[2:]
		case text == "":
			return words, redirects, "\n", ""
		case text[0] == '|':
			return words, redirects, " | ", text[1:]
		case text[0] == '&' || text[0] == '\n':
			return words, redirects, "\n", text[1:]
		case strings.HasPrefix(redirect, ">&"):
			text = strings.TrimLeft(text[strings.IndexByte(text, '&')+1:], "12")
		case strings.HasPrefix(redirect, ">") || text[0] == '<':
			target := strings.TrimLeft(text[1:], ">")
			arrow := text[:len(text)-len(target)]
			if w, text = cmdWord(strings.TrimLeft(target, " ")); w.keyword() != "nul" {
				redirects += " " + arrow + w.path()
			}
		default:
			w, text = cmdWord(text)
			words = append(words, w)
		}
	}
}

func cmdWord(text string) (w word, rest string) {
	inQuotes := false
	for ; text != ""; text = text[1:] {
		switch c := text[0]; {
		case c == '"':
			inQuotes, w.quoted = !inQuotes, true
		case c == '\n' || !inQuotes && strings.IndexByte(" \t\r&|<>()", c) >= 0:
			return w, text
		case c == '^' && !inQuotes && len(text) > 1:
			text = text[1:]
			w.add(text[:1])
		case c == '%':
			text = text[cmdVariable(&w, text)-1:]
		default:
			w.add(text[:1])
		}
	}
	return w, ""
}

// cmdVariable reads %NAME% or a loop's %f, and returns its length.
func cmdVariable(w *word, text string) int {
	name := strings.TrimLeft(text[:min(len(text), 80)], "%")
	start := min(len(text), 80) - len(name)
	name = name[:len(name)-len(strings.TrimLeftFunc(name, isNameRune))]
	switch end := start + len(name); {
	case strings.EqualFold(name, "cd") && strings.HasPrefix(text[end:], "%"):
		w.variable("PWD")
		return end + 1
	case len(name) > 0 && strings.HasPrefix(text[end:], "%"):
		w.variable(name)
		return end + 1
	case len(name) == 1:
		w.variable(name)
		return end
	}
	w.add("%")
	return 1
}

func cmdStatement(words []word) string {
	if len(words) == 0 {
		return ":"
	}
	if posix := shortCd(words); posix != "" {
		return posix
	}
	if i := slices.IndexFunc(words, func(w word) bool { return w.keyword() == "else" }); i > 0 && words[0].keyword() == "if" {
		return braces(cmdStatement(words[:i]) + "\n" + cmdStatement(words[i+1:]))
	}
	name, args := builtinName(words)
	paths, has := slashOptions(args)
	switch {
	case name == "if":
		return cmdIf(args)
	case name == "for":
		return cmp.Or(cmdFor(args), native(words))
	case oneOf(name, "call start"):
		return cmdStatement(slices.DeleteFunc(args, func(w word) bool { return len(w.parts) == 0 || oneOf(w.keyword(), "/b /wait /min") }))
	case name == "set" && len(args) == 1 && !strings.ContainsAny(args[0].literal(), "=/"):
		return variablesLike(args[0].literal() + "*")
	case name == "find" && slices.ContainsFunc(args, func(w word) bool { return w.quoted }):
		return textSearch(paths, has("/c"), has("/v"))
	case name == "set" && len(args) > 0:
		if variable, value, assigns := strings.Cut(args[0].path(), "="); assigns && strings.TrimFunc(variable[1:], isNameRune) == "" {
			return "export " + strings.ToUpper(variable) + "=" + value
		}
	case oneOf(name, "echo echo. rem title") || strings.HasPrefix(name, "::"):
		return "echo" + render(args, word.text)
	case oneOf(name, "del erase") && has("/s"):
		return "find ." + ` -type f \( -false` + render(paths, func(w word) string { return "-o -ipath '*/'" + w.text() }) + ` \) -delete; rm -r --` + render(paths, word.path)
	case oneOf(name, "rd rmdir") && has("/s"):
		return "rm -r --" + render(paths, word.path)
	case oneOf(name, "ren rename") && len(paths) == 2:
		return "mv -- " + paths[0].path() + ` "$(dirname ` + paths[0].path() + `)"/` + paths[1].path()
	case name == "mklink" && len(paths) == 2:
		return "ln -s -- " + paths[1].path() + " " + paths[0].path()
	}
	for _, builtin := range [...]struct{ names, posix string }{
		{"type more", "cat --"}, {"del erase rd rmdir", "rm --"}, {"copy", "cp --"}, {"move", "mv --"},
		{"md mkdir", "mkdir --"}, {"cd chdir", "cd"}, {"dir", "ls --"},
	} {
		if oneOf(name, builtin.names) {
			return builtin.posix + render(fileList(paths, name), word.path)
		}
	}
	return native(words)
}

// builtinName returns a command's name and arguments. Those built into cmd need no space before an option.
func builtinName(words []word) (string, []word) {
	name := strings.TrimPrefix(words[0].keyword(), "@")
	if first, options, attached := strings.Cut(name, "/"); attached && oneOf(first, "rd rmdir del erase dir copy move cd") {
		return first, append([]word{{parts: []part{{text: "/" + options}}}}, words[1:]...)
	}
	return name, words[1:]
}

// fileList parts names at the marks that cmd takes for spaces, and that join the sources of a copy.
func fileList(paths []word, command string) (list []word) {
	for _, w := range paths {
		if w.keyword() == "" || w.parts[0].expands {
			list = append(list, w)
			continue
		}
		for name := range strings.FieldsFuncSeq(w.literal(), func(r rune) bool { return r == ',' || r == ';' || r == '+' && command == "copy" }) {
			list = append(list, word{parts: []part{{text: name}}})
		}
	}
	return list
}

// shortCd translates "cd..", "cd\" and the change of drive "D:", which both shells have.
func shortCd(words []word) string {
	name := words[0].keyword()
	switch {
	case len(words) > 1:
	case strings.HasPrefix(name, "cd..") || strings.HasPrefix(name, `cd\`):
		return "cd " + word{parts: []part{{text: words[0].literal()[2:]}}}.path()
	case len(name) == 2 && name[1] == ':' && 'a' <= name[0] && name[0] <= 'z':
		return "cd " + name
	}
	return ""
}

// cmdFor translates a loop. With /f it goes over the lines of files, or of a command in single quotes.
func cmdFor(args []word) string {
	in := slices.IndexFunc(args, func(w word) bool { return w.keyword() == "in" })
	do := slices.IndexFunc(args, func(w word) bool { return w.keyword() == "do" })
	if in <= 0 || do <= in+1 {
		return ""
	}
	set := args[in+1 : do]
	values := render(set, word.path)
	if args[0].keyword() == "/f" && !set[0].quoted {
		values = " $( cat --" + values + ")"
		if strings.HasPrefix(set[0].literal(), "'") {
			values = " $( " + braces(cmdStatement(withoutQuotes(set))) + ")"
		}
	}
	return "for " + variableName(args[in-1]) + " in" + values + "; do " + cmdStatement(args[do+1:]) + "; done"
}

func withoutQuotes(words []word) (plain []word) {
	for _, w := range words {
		w.parts = slices.Clone(w.parts)
		for i, p := range w.parts {
			w.parts[i].text = strings.Trim(p.text, "'")
		}
		plain = append(plain, w)
	}
	return plain
}

func cmdIf(args []word) string {
	operator := " && "
	if len(args) > 0 && args[0].keyword() == "not" {
		operator, args = " || ", args[1:]
	}
	switch {
	case len(args) > 2 && args[0].keyword() == "exist":
		return braces("test -e " + args[1].path() + operator + cmdStatement(args[2:]))
	case len(args) > 2 && oneOf(args[0].keyword(), "defined errorlevel"):
		return cmdStatement(args[2:])
	case len(args) > 3 && oneOf(args[1].keyword(), "== equ neq lss leq gtr geq"):
		return cmdStatement(args[3:])
	}
	return cmdStatement(args[min(1, len(args)):])
}

// slashOptions separates options such as /s from the other words.
func slashOptions(args []word) (paths []word, has func(option string) bool) {
	options := ""
	for _, w := range args {
		text := strings.ToLower(w.literal())
		if name, _, _ := strings.Cut(text, ":"); strings.HasPrefix(text, "/") && text != "/" && len(w.parts) == 1 && (len(name) <= 4 || name == "/purge" || strings.Count(name, "/")*2 == len(name)) {
			options += name + "/"
		} else {
			paths = append(paths, w)
		}
	}
	return paths, func(option string) bool { return strings.Contains(options, option+"/") }
}

func changesAccess(w word) bool {
	option, _, _ := strings.Cut(w.keyword(), ":")
	return oneOf(option, "/grant /deny /remove /reset /setowner /inheritance")
}

// native translates a program that both shells start alike.
func native(words []word) string {
	paths, has := slashOptions(words[1:])
	switch name := strings.TrimSuffix(words[0].keyword(), ".exe"); {
	case name == "findstr" && len(paths) > 0:
		if has("/c") {
			paths = append([]word{{parts: []part{{text: "."}}}}, paths...)
		}
		if has("/s") {
			return listing(parameters{"path": paths[1:], "recurse": {{}}}) + " | xargs " + textSearch(paths[:1], has("/m"), has("/v"))
		}
		return textSearch(paths, has("/m"), has("/v"))
	case name == "xcopy" && len(paths) > 1:
		return "cp -r --" + render(paths[:2], word.path)
	case name == "icacls" && len(paths) > 0 && slices.ContainsFunc(words, changesAccess):
		return "chmod" + map[bool]string{true: " -R"}[has("/t")] + " 700 " + paths[0].path()
	case name == "takeown" && len(paths) > 0:
		return "chown" + map[bool]string{true: " -R"}[has("/r")] + " user " + paths[0].path()
	case name == "robocopy" && len(paths) > 1:
		mirrors := ""
		if (has("/mir") || has("/purge")) && !has("/l") {
			mirrors = "--delete "
		}
		return "rsync -r " + mirrors + paths[0].path() + "/ " + paths[1].path()
	}
	return words[0].path() + render(words[1:], word.argument)
}
