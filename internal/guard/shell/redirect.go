package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/action"
)

// redirected runs f with the redirections in force.
func (in *interpreter) redirected(redirects []*syntax.Redirect, s scope, f func()) {
	if len(redirects) == 0 {
		f()
		return
	}
	outer, from := in.streams, len(in.effects)
	target, appends := "", false
	for _, r := range redirects {
		operator := r.Op.String()
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			in.input = in.drawing(func() { in.stdin = in.heredoc(r, s) + "\n" })
			continue
		}
		if r.Op == syntax.WordHdoc {
			in.input = in.drawing(func() { in.stdin = in.word(r.Word, s) + "\n" })
			continue
		}
		var names []string
		drawn := in.drawing(func() { names = in.fields([]*syntax.Word{r.Word}, s) })
		for _, name := range names {
			from := len(in.effects)
			toFile := in.redirect(operator, name, s)
			in.redirects(r, name, drawn, from, s)
			if strings.Contains(operator, ">") && (r.N == nil || r.N.Value == "1") {
				if in.stdout = nil; toFile {
					target, appends = in.abs(s, name), strings.Contains(operator, ">>")
				}
			}
		}
	}
	if in.stdin != outer.stdin {
		in.piped = in.since(from)
	}
	if target == "" {
		f()
	} else {
		in.store(target, in.capture(f), appends)
	}
	in.streams = outer
}

// store remembers what the call writes to a file, in case it goes on to run it.
func (in *interpreter) store(path, content string, appends bool) {
	if appends {
		content = in.written[path] + content
		in.spend(len(content) / (16 * bytesPerStep))
	}
	in.written[path] = content
}

// content returns what the call has written to a file, or else the unknown.
func (in *interpreter) content(s scope, name string) string {
	if name == "-" || name == "/dev/stdin" {
		return in.stdin
	}
	if content, ok := in.written[in.abs(s, name)]; ok {
		return content
	}
	return action.Unknown + "\n"
}

// redirect records one redirection, and reports whether it writes a file.
func (in *interpreter) redirect(operator, name string, s scope) bool {
	if strings.HasSuffix(operator, "&") && strings.Trim(name, "0123456789-") == "" {
		return false
	}
	for _, device := range [...]string{"/dev/tcp/", "/dev/udp/"} {
		if address, ok := strings.CutPrefix(name, device); ok {
			in.run(append([]string{"nc"}, strings.Split(address, "/")...), s)
			return false
		}
	}
	if operator[0] == '<' {
		in.read(s, name, nil)
		in.stdin, in.stdinFile = in.content(s, name), name
	}
	writes := strings.Contains(operator, ">")
	if writes {
		in.file(s, name, action.Effect{Kind: action.Write, Preserves: strings.Contains(operator, ">>")})
	}
	return writes
}

func (in *interpreter) heredoc(r *syntax.Redirect, s scope) string {
	if r.Hdoc == nil {
		return ""
	}
	delimiter := r.Word.Lit()
	quoted := delimiter == "" || strings.Contains(delimiter, `\`)
	var b strings.Builder
	for _, part := range r.Hdoc.Parts {
		switch literal, ok := part.(*syntax.Lit); {
		case !ok:
			b.WriteString(strings.Join(in.part(part, s), " "))
		case quoted:
			b.WriteString(literal.Value)
		default:
			b.WriteString(unquote(literal.Value, "$`\\"))
		}
	}
	if r.Op == syntax.DashHdoc {
		return strings.ReplaceAll("\n"+b.String(), "\n\t", "\n")[1:]
	}
	return b.String()
}
