package inline

import (
	"slices"
	"strings"
)

func (s *scanner) perform(verb string, args []value) {
	switch verb {
	case "open":
		s.openCall(args)
	case "run":
		s.run(args)
	case "fetch", "POST", "DELETE":
		if strings.Contains(args[0].text, "://") {
			s.steps = append(s.steps, Step{URL: args[0].text, Method: requestMethod(verb, args)})
		}
	case "cp", "cp -rT", "mv", "ln -s":
		if len(args) > 1 && (args[0].text != "" || args[1].text != "") {
			s.file(verb, args[0].orUnknown(), args[1].orUnknown())
		}
	default:
		if _, recursive := option(args, "recursive"); recursive && verb == "rm" {
			verb = "rm -r"
		}
		s.file(verb, args[0].each()...)
	}
}

// requestMethod returns the method that a function's name or its options give, or "" for a GET.
func requestMethod(verb string, args []value) string {
	method, _ := option(args, "method")
	_, hasData := option(args, "data")
	switch named := strings.ToUpper(method.text); {
	case verb != "fetch":
		return verb
	case oneOf(named, "POST PUT PATCH DELETE"):
		return named
	case hasData && named == "":
		return "POST"
	}
	return ""
}

func (s *scanner) file(verb string, paths ...string) {
	s.steps = append(s.steps, Step{Words: slices.Concat(strings.Fields(verb), []string{"--"}, paths)})
}

func (s *scanner) openCall(args []value) {
	if s.lang == Perl {
		s.perlOpen(args)
		return
	}
	mode, _ := option(args, "mode")
	if len(args) > 1 && args[1].keyword == "" {
		mode = args[1]
	}
	switch _, inPlace := option(args, "inplace"); {
	case strings.Contains(args[0].text, "://"):
		s.perform("fetch", args)
	case inPlace || strings.Contains(mode.dotted, "O_RDWR"):
		s.open("r+", args[0].each()...)
	case strings.Contains(mode.dotted, "O_WRONLY"):
		s.open("w", args[0].each()...)
	default:
		s.open(mode.text, args[0].each()...)
	}
}

func (s *scanner) perlOpen(args []value) {
	switch {
	case len(args) > 2 && strings.Contains(args[1].text, "|"):
		s.run(args[2:])
	case len(args) > 2:
		s.open(args[1].text, args[2].each()...)
	case len(args) == 2 && strings.Contains(args[1].text, "|"):
		s.steps = append(s.steps, Step{Script: strings.Trim(args[1].text, "| ")})
	case len(args) == 2:
		file := strings.TrimLeft(args[1].text, "<>+ ")
		s.open(strings.TrimSuffix(args[1].text, file), file)
	}
}

func (s *scanner) open(mode string, paths ...string) {
	mode, _, _ = strings.Cut(mode, ":")
	switch {
	case strings.ContainsAny(mode, "ax") || strings.Contains(mode, ">>"):
		s.file("tee -a", paths...)
	case strings.ContainsAny(mode, "w>"):
		s.file("tee", paths...)
	case strings.Contains(mode, "+"):
		s.file("cat", paths...)
		s.file("tee", paths...)
	default:
		s.file("cat", paths...)
	}
}

// run takes a command as one string, as a list, or as a program and its arguments.
func (s *scanner) run(args []value) {
	var words []string
	for _, arg := range args {
		if arg.keyword != "" && arg.keyword != "args" || arg.text == "" && arg.items == nil {
			break
		}
		words = append(words, arg.each()...)
	}
	dir, _ := option(args, "cwd")
	// Several whole commands are the values of a loop's variable or a parameter.
	if len(words) == 1 || len(words) > 1 && strings.Contains(words[0], " ") {
		s.steps = append(s.steps, Step{Script: strings.Join(words, "\n"), Dir: dir.text})
	} else if len(words) > 1 {
		s.steps = append(s.steps, Step{Words: words, Dir: dir.text})
	}
}
