package shell

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// script reads POSIX shell text.
func (in *interpreter) script(text string, s scope) outcome {
	result := succeeds(s)
	// A syntax tree takes a hundred times the memory of its text, so a long
	// text is measured first. Quoted text and heredocs cost little.
	if len(text) > MaxSteps && roughWords(text) > MaxSteps {
		in.spend(MaxSteps)
	}
	if !in.spend(len(text) / (4 * bytesPerStep)) {
		return result
	}
	in.nested(func() {
		file, err := parse(text, syntax.LangBash)
		if err != nil && !errors.Is(err, errTooDeep) {
			file, err = parse(text, syntax.LangZsh)
		}
		switch {
		case errors.Is(err, errTooDeep):
			in.giveUp(tooDeep)
		case err != nil:
			result = in.salvage(text, s)
		default:
			outer := in.text
			in.text = text
			result = in.statements(file.Stmts, worlds{s})
			in.text = outer
		}
	})
	return result
}

func parse(text string, language syntax.LangVariant) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(language)).Parse(&shallowReader{text: text}, "")
}

var errTooDeep = errors.New(tooDeep)

// maxFrames is far above what MaxDepth levels of a real script take.
const maxFrames = 4000

// shallowReader feeds the parser until that has recursed too far. The parser
// has no limit of its own, and counting brackets beforehand would count those
// in a heredoc's data too.
type shallowReader struct {
	text string
	at   int
}

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.at > 0 && r.at < len(r.text) && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	n, err := strings.NewReader(r.text[r.at:]).Read(p)
	r.at += n
	return n, err
}

// salvage reads text that does not parse. A shell runs what comes before the
// error, and another shell may accept it all, so whatever looks like a command
// is judged as one.
func (in *interpreter) salvage(text string, s scope) outcome {
	result := succeeds(s)
	for _, piece := range roughCommands(text) {
		if !in.spend(10) {
			break
		}
		file, err := parse(piece, syntax.LangBash)
		if err != nil {
			piece = strings.NewReplacer(`"`, "", "'", "", "${", "$", "}", "", "<<", " ").Replace(piece)
			piece = strings.TrimRight(piece, `<>\ `)
			if file, err = parse(piece, syntax.LangBash); err != nil {
				continue
			}
		}
		outer := in.text
		in.text = piece
		result = in.statements(file.Stmts, result.all().or(worlds{s}))
		in.text = outer
	}
	return result
}

// roughCommands splits text at the operators outside quotes that are closed,
// and leaves out keywords and the bodies of heredocs.
func roughCommands(text string) []string {
	var pieces []string
	start, delimiter := 0, ""
	for i := 0; i <= len(text) && len(pieces) <= MaxSteps; i++ {
		switch {
		case i == len(text) || strings.IndexByte(";&|()`\n", text[i]) >= 0:
			piece := withoutKeywords(text[start:i])
			if before, after, ok := strings.Cut(piece, "<<"); ok && !strings.HasPrefix(after, "<") && !strings.ContainsAny(before, `"'`) {
				word, rest, _ := strings.Cut(strings.TrimLeft(after, "- "), " ")
				piece, delimiter = before+rest, strings.Trim(word, `"'\`)
			}
			if piece != "" {
				pieces = append(pieces, piece)
			}
			if i < len(text) && text[i] == '\n' && delimiter != "" {
				_, rest, _ := strings.Cut(text[i:], "\n"+delimiter+"\n")
				i, delimiter = len(text)-len(rest)-1, ""
			}
			start = i + 1
		case text[i] == '\\' && i+1 < len(text):
			i++
		case text[i] == '\'' || text[i] == '"':
			i += strings.IndexByte(text[i+1:], text[i]) + 1
		}
	}
	return pieces
}

// roughWords estimates the words outside quotes and heredocs.
func roughWords(text string) (words int) {
	for _, piece := range roughCommands(text) {
		words++
		for i := 0; i < len(piece); i++ {
			if c := piece[i]; c == '\'' || c == '"' {
				i += strings.IndexByte(piece[i+1:], c) + 1
			} else if c == ' ' || c == '$' {
				words++
			}
		}
	}
	return words
}

func withoutKeywords(piece string) string {
	for {
		word, rest, _ := strings.Cut(strings.TrimSpace(piece), " ")
		switch word {
		case "if", "then", "else", "elif", "do", "while", "until", "{", "!", "and", "or", "begin":
			piece = rest
		default:
			return strings.TrimSpace(piece)
		}
	}
}
