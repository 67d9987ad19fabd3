package inline

import "strings"

const (
	maxDepth = 100
	// maxText is longer than any path or command worth following.
	maxText = 1 << 14
)

// expression reads operands that are joined into one string or path.
func (s *scanner) expression() value {
	if s.depth++; s.depth > maxDepth {
		s.depth--
		return value{}
	}
	v := s.postfix(s.primary())
	for s.is(0, "+ / %") || s.is(0, ".") && (s.lang == Perl || s.lang == PHP) {
		operator := s.peek(0).text
		s.at++
		right := s.postfix(s.primary())
		switch {
		case len(v.text)+len(right.text) > maxText || len(v.items)+len(right.items) > maxDepth:
			v = value{}
		case v.items != nil && operator == "+":
			v = value{items: append(v.items[:len(v.items):len(v.items)], right.each()...)}
		case operator == "/":
			v = value{text: join(v, right)}
		case operator == "%":
			v = format(v.text, "%s", right)
		default:
			v = value{text: v.orUnknown() + right.orUnknown()}
		}
	}
	s.depth--
	return v
}

func (s *scanner) primary() value {
	t := s.peek(0)
	switch {
	case t.kind == text:
		var b strings.Builder
		// Python joins strings that stand side by side.
		for first := true; s.peek(0).kind == text && (first || s.lang == Python); first = false {
			b.WriteString(s.interpolate(s.peek(0)))
			s.at++
		}
		return value{text: b.String()}
	case t.kind == command:
		s.at++
		s.steps = append(s.steps, Step{Script: s.interpolate(t)})
	case t.kind == name:
		s.at++
		v := s.vars[t.text]
		if v.dotted == "" {
			v.dotted = t.text
		}
		if t.text == "__dirname" {
			v.text = "."
		}
		return v
	case s.accept("("):
		if group := s.arguments(")"); len(group) == 1 {
			return group[0]
		} else if len(group) > 1 {
			return list(group)
		}
	case s.accept("["):
		return list(s.arguments("]"))
	}
	return value{}
}

func list(values []value) value {
	items := make([]string, len(values))
	for i, v := range values {
		items[i] = v.orUnknown()
	}
	return value{items: items}
}

// postfix follows attributes, calls and subscripts.
func (s *scanner) postfix(v value) value {
	for {
		dot := s.is(0, ":: -> ?.") || s.is(0, ".") && s.lang != Perl && s.lang != PHP
		switch {
		case dot && s.peek(1).kind == name:
			_, owner := split(v.dotted)
			v.dotted = owner + "." + s.peek(1).text
			s.at += 2
			v = s.attribute(v)
		case v.dotted != "" && s.accept("("):
			v = s.call(v, s.arguments(")"))
		case v.dotted != "" && s.accept("["):
			v = subscript(v, s.arguments("]"))
		case strings.HasSuffix(v.dotted, "$ENV") && s.accept("{"):
			v = subscript(v, s.arguments("}"))
		case v.dotted != "" && s.callsWithoutBrackets(v):
			v = s.call(v, s.bareArguments())
		default:
			return v
		}
	}
}

// callsWithoutBrackets recognises `system "ls"` and `Pathname("x").read`.
func (s *scanner) callsWithoutBrackets(v value) bool {
	if s.lang != Perl && s.lang != Ruby {
		return false
	}
	_, method := split(v.dotted)
	return s.verbFor(v.dotted, v.text != "") != "" && (s.peek(0).kind == text || s.peek(0).kind == name || v.text != "") || oneOf(method, "home pwd")
}

func (s *scanner) bareArguments() (args []value) {
	for s.peek(0).kind == text || s.peek(0).kind == name {
		if s.peek(0).text == "my" {
			s.at++
		}
		if args = append(args, s.expression()); !s.accept(",") {
			break
		}
	}
	return args
}

// arguments reads up to the closing bracket. An argument that is more than one
// expression, such as a callback, is searched for calls and has no value.
func (s *scanner) arguments(closing string) (args []value) {
	if s.depth++; s.depth > maxDepth {
		s.depth--
		return nil
	}
	var current value
	parts, keyword := 0, ""
	for s.peek(0).kind != end {
		last := s.accept(closing)
		switch {
		case last || s.accept(","):
			if parts > 0 {
				current.keyword = keyword
				args = append(args, current)
			}
			if parts, keyword = 0, ""; last {
				s.depth--
				return args
			}
		case s.accept("\n"):
		case parts == 0 && s.peek(0).kind == name && s.is(1, "= :"):
			keyword = s.peek(0).text
			s.at += 2
		case s.accept("{"):
			current, parts = value{fields: s.arguments("}")}, parts+1
		default:
			// Of "os.O_WRONLY | os.O_TRUNC" and the like, the names are kept.
			if next := s.statement(); parts == 0 {
				current = next
			} else if current = (value{dotted: current.dotted + " " + next.dotted}); len(current.dotted) > maxDepth {
				current.dotted = ""
			}
			parts++
		}
	}
	s.depth--
	return args
}

// interpolate fills in the variables of a template.
func (s *scanner) interpolate(t token) string {
	if !t.template || len(t.text) > maxText {
		return t.text
	}
	opening := map[Language]string{Python: "{", JavaScript: "${", Ruby: "#{", Perl: "$", PHP: "$"}[s.lang]
	var b strings.Builder
	for rest := t.text; b.Len() < maxText; {
		before, after, found := strings.Cut(rest, opening)
		if b.WriteString(before); !found {
			break
		}
		var inner string
		if opening != "$" {
			inner, rest, _ = strings.Cut(after, "}")
		} else if rest, found = strings.CutPrefix(after, "ENV{HOME}"); found {
			inner = opening + "ENV{HOME}"
		} else {
			rest = strings.TrimLeftFunc(after, func(r rune) bool { return r < 0x80 && isNameByte(byte(r)) })
			inner = opening + after[:len(after)-len(rest)]
		}
		nested := scanner{lang: s.lang, tokens: lex(s.lang, inner), depth: s.depth + 10, vars: s.vars, glob: s.glob, parameters: s.parameters, later: s.later}
		b.WriteString(nested.expression().orUnknown())
		s.steps = append(s.steps, nested.steps...)
	}
	return b.String()
}

// awkRedirect reads `getline < "file"`, `print > "file"` and `print | "command"`.
func (s *scanner) awkRedirect() {
	operator, target := s.peek(0).text, s.peek(1).text
	statement := ""
	for i := s.at - 1; i >= max(0, s.at-maxDepth) && statement == "" && !oneOf(s.tokens[i].text, "; { } \n"); i-- {
		if oneOf(s.tokens[i].text, "print printf getline") {
			statement = s.tokens[i].text
		}
	}
	s.at += 2
	switch {
	case statement == "getline" && operator == "<":
		s.file("cat", target)
	case statement == "" || statement == "getline" || operator == "<":
	case operator == "|":
		s.steps = append(s.steps, Step{Script: target})
	default:
		s.open(operator, target)
	}
}
