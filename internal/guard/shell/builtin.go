package shell

import (
	"slices"
	"strconv"
	"strings"

	"heeler/internal/action"
)

// builtin reads the commands that change the shell's own state.
func (in *interpreter) builtin(words []string, s scope) (outcome, bool) {
	args := words[1:]
	switch words[0] {
	case ":", "true", "break", "continue":
		return succeeds(s), true
	case "false":
		return eitherWay(s), true
	case "exit":
		return outcome{}, true
	case "test", "[":
		return in.test(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "]" }), s), true
	case "cd", "chdir":
		return in.changeDir(withoutFlags(args), s), true
	case "pushd":
		stack, _ := in.lookup(s, dirStack)
		in.spend(len(stack) / 8)
		return in.changeDir(withoutFlags(args), s.set(dirStack, append([]string{s.dir}, stack...)...)), true
	case "popd":
		if stack, known := in.lookup(s, dirStack); known && len(stack) > 1 {
			s.dir = stack[0]
			s = s.set(dirStack, stack[1:]...)
		}
		return succeeds(s), true
	case "read", "mapfile", "readarray":
		return succeeds(in.readsInto(in.readLine(words, s), s)), true
	case "set", "shift", "unset", "shopt", "alias", "return":
		in.announce(words, s)
		return succeeds(in.setting(words, s)), true
	case "eval":
		in.announce(words[:1], s)
		return in.script(strings.Join(args, " "), s), true
	case "trap":
		if args = withoutFlags(args); len(args) > 1 {
			in.script(args[0], s)
		}
		return succeeds(s), true
	case "source", ".":
		if in.announce(words, s); len(args) == 0 {
			return succeeds(s), true
		}
		from := len(in.effects)
		in.read(s, args[0], nil)
		in.sources(args[0], from)
		return in.script(in.content(s, args[0]), s), true
	}
	return outcome{}, false
}

// announce records that a builtin runs.
func (in *interpreter) announce(words []string, s scope) {
	command := &action.Command{Program: words[0], Dir: s.dir}
	for _, word := range words[1:] {
		command.Operands = append(command.Operands, action.Operand{Text: withoutSets(word)})
	}
	in.starts(command, words, s)
	in.followBuiltin(command, s)
}

func withoutFlags(args []string) []string {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		args = args[1:]
	}
	return args
}

func (in *interpreter) changeDir(args []string, s scope) outcome {
	target, _ := in.lookup(s, "HOME")
	if len(args) > 0 {
		target = args
	}
	if len(target) > 0 && target[0] == "-" {
		target, _ = in.lookup(s, "OLDPWD")
	}
	if len(target) == 0 {
		return succeeds(s)
	}
	moved := s.set("OLDPWD", s.dir)
	moved.dir = in.abs(s, target[0])
	in.spend(len(moved.dir) / bytesPerStep)
	if in.busy || strings.Contains(moved.dir, action.Unknown) || in.isDir(moved.dir) {
		return succeeds(moved)
	}
	s.strayed = true
	return outcome{ok: worlds{moved}, failed: worlds{s}}
}

// test notes which branch of a test runs only if a file is missing, for the
// many spellings of "create it unless it is there".
func (in *interpreter) test(args []string, s scope) outcome {
	negated := len(args) > 0 && args[0] == "!"
	if negated {
		args = args[1:]
	}
	if len(args) != 2 || !slices.Contains([]string{"-e", "-f", "-s", "-r"}, args[0]) {
		return eitherWay(s)
	}
	missing := s
	missing.absent = in.abs(s, args[1])
	if negated {
		return outcome{ok: worlds{missing}, failed: worlds{s}}
	}
	return outcome{ok: worlds{s}, failed: worlds{missing}}
}

func (in *interpreter) readLine(words []string, s scope) scope {
	var names []string
	for i := 1; i < len(words); i++ {
		if word := words[i]; !strings.HasPrefix(word, "-") {
			names = append(names, word)
		} else if strings.ContainsAny(word[len(word)-1:], "dnpu") {
			i++
		}
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if words[0] != "read" {
		return s.set(names[0], lines(in.stdin)...)
	}
	var line string
	if line, in.stdin, _ = strings.Cut(strings.TrimLeft(in.stdin, "\n"), "\n"); line == "" {
		line = action.Unknown
	}
	for _, name := range names[:len(names)-1] {
		var value string
		if value, line, _ = strings.Cut(strings.TrimSpace(line), " "); line == "" {
			line = action.Unknown
		}
		s = s.set(name, value)
	}
	return s.set(names[len(names)-1], line)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == 0 })
}

func (in *interpreter) setting(words []string, s scope) scope {
	args := words[1:]
	switch words[0] {
	case "set":
		if i := slices.Index(args, "--"); i >= 0 {
			return s.set(positional, args[i+1:]...)
		}
	case "shift":
		n := 1
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0])
		}
		if values, known := in.lookup(s, positional); known && n > 0 {
			return s.set(positional, values[min(n, len(values)):]...)
		}
	case "unset":
		for _, name := range withoutFlags(args) {
			s = s.set(name, "")
		}
	case "shopt":
		in.dotGlob = in.dotGlob || slices.Contains(args, "-s") && slices.Contains(args, "dotglob")
	case "alias":
		for _, arg := range args {
			if name, value, ok := strings.Cut(arg, "="); ok {
				in.aliases[name] = strings.Fields(value)
			}
		}
	}
	return s
}
