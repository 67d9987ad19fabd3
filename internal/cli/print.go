package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"heeler/internal/finding"
)

// printer writes to a terminal. File names and policy text pass through it, so
// it shows control characters instead of sending them.
type printer struct {
	out    io.Writer
	colour bool
}

func newPrinter(out *os.File) printer {
	// The old Windows console prints colour codes as they are.
	capable := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION") != "")
	return printer{out, capable && isTerminal(out) && os.Getenv("NO_COLOR") == ""}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (p printer) printf(format string, args ...any) {
	fmt.Fprint(p.out, visible(fmt.Sprintf(format, args...)))
}

func visible(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// The colours of a label.
const (
	red    = "31"
	green  = "32"
	yellow = "33"
	dim    = "2"
)

// label starts a line with a coloured word.
func (p printer) label(colour, word string) {
	if word = visible(word); p.colour {
		word = "\x1b[" + colour + "m" + word + "\x1b[0m"
	}
	fmt.Fprint(p.out, word)
}

// table prints rows in columns.
func (p printer) table(rows [][]string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, strings.NewReplacer("\t", " ", "\n", " ").Replace(visible(cell)), "\t")
		}
		fmt.Fprintln(w)
	}
	w.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(p.out, strings.TrimRight(line, " \n"))
	}
}

func (p printer) json(value any) error {
	encoder := json.NewEncoder(p.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

var severityColours = [...][2]string{
	{string(finding.Error), red}, {string(finding.Warning), yellow}, {string(finding.Notice), dim}, {string(finding.OK), green},
}

func (p printer) findings(findings []finding.Finding) {
	for _, f := range findings {
		for _, c := range severityColours {
			if c[0] == string(f.Severity) {
				p.label(c[1], fmt.Sprintf("%-8s", f.Severity))
			}
		}
		if f.File != "" {
			p.printf("%s: ", f.Location())
		}
		if p.printf("%s", f.Message); f.Severity != finding.OK {
			p.label(dim, " ["+f.Code+"]")
		}
		p.printf("\n")
		for line := range strings.Lines(f.Fix) {
			p.printf("        %s\n", strings.TrimSuffix(line, "\n"))
		}
	}
}

// list returns items that JSON prints as [] when there are none.
func list[T any](items []T) []T { return append([]T{}, items...) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (a *app) interactive() bool {
	return a.format == "text" && isTerminal(os.Stdin) && isTerminal(os.Stdout)
}

// ask puts a question on the terminal and returns the line typed.
func (a *app) ask(question string) string {
	a.printf("%s ", question)
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(line)
}

func (a *app) agrees(question string) bool {
	answer := strings.ToLower(a.ask(question + " [y/N]"))
	return answer == "y" || answer == "yes"
}

// confirm returns nil if the user said yes, by flag or on the terminal.
func (a *app) confirm(yes bool, question string) error {
	switch {
	case yes:
		return nil
	case !a.interactive():
		return errors.New("nothing was changed, because there is no terminal to ask on; add --yes to go ahead")
	case !a.agrees(question):
		a.printf("Nothing was changed.\n")
		return errFinding
	}
	return nil
}

// show prints a result in the format that the user chose.
func (a *app) show(result any, asText func()) error {
	if a.format == "json" {
		return a.json(result)
	}
	asText()
	return nil
}
