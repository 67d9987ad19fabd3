package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"heeler/internal/fsys"
	"heeler/internal/match"
)

// Move is a part of a version 1 rule that another rule covers in version 2.
type Move struct {
	From, To string
	Targets
}

// Moves returns the parts of rules that version 2 has moved.
func Moves() []Move {
	return []Move{
		{OwnFiles, ProjectRules, Targets{Write: instructionPaths}},
		{"publish", "cloud", Targets{Run: []string{"kubectl", "helm", "terraform", "tofu", "terragrunt", "pulumi", "cdk", "helmfile", "argocd", "aws cloudformation"}}},
		{"publish", "secret-print", Targets{Run: []string{"gh auth"}}},
	}
}

// Upgraded is a policy moved to the newest version.
type Upgraded struct {
	*Policy
	Text []byte
	// Notes say what was added for a rule that moved, and what a human should add.
	Notes []string
}

// Upgrade returns the policy with this text in the newest version. Every byte but
// the number stays. An exception to a rule that moved gets a copy for the new rule.
func (p *Policy) Upgrade(text []byte) (*Upgraded, error) {
	u := &Upgraded{Text: withVersion(text, Format)}
	var err error
	if u.Policy, err = Parse(p.Root, u.Text); err != nil {
		return nil, fmt.Errorf("the policy would not load as version %d, so nothing was changed:\n%w", Format, err)
	}
	for _, m := range Moves() {
		if p.Rule(m.From).Locked && !u.Rule(m.To).Locked {
			u.notef("Rule %s is locked, but a part of it moves to %s, which is not. To lock that too, add a [[rule]] with id = %[2]q and locked = true.", m.From, m.To)
		}
		for _, e := range p.Exceptions {
			if copied, moves := m.follow(e); moves {
				u.add(copied, e)
			}
		}
	}
	for _, doc := range u.docs {
		if doc.Version < Format {
			u.notef("%s is still version %d, so that version's rules stay in force as well, until its owner upgrades it.", doc.file, doc.Version)
		}
	}
	return u, nil
}

func (u *Upgraded) notef(format string, args ...any) {
	u.Notes = append(u.Notes, fmt.Sprintf(format, args...))
}

// follow returns the part of an exception that has moved. One that asks needs no
// copy: the new rule asks by itself.
func (m Move) follow(e Exception) (Exception, bool) {
	if e.Rule != m.From || e.Effect != Allow {
		return e, false
	}
	moved := m.Targets
	if !e.Empty() {
		moved.Write = slices.DeleteFunc(slices.Clone(e.Write), func(pattern string) bool {
			return !slices.ContainsFunc(m.Write, func(other string) bool { return reaches(pattern, other) || reaches(other, pattern) })
		})
		moved.Run = slices.DeleteFunc(slices.Clone(e.Run), func(pattern string) bool {
			return !slices.ContainsFunc(m.Run, func(other string) bool { return startsAlike(pattern, other) })
		})
	}
	e.ID, e.Rule, e.Targets = e.ID+"-"+m.To, m.To, moved
	return e, !moved.Empty()
}

// startsAlike reports whether two run patterns agree as far as both go.
func startsAlike(pattern, other string) bool {
	a, b := match.ParseCommand(pattern), match.ParseCommand(other)
	shared := min(len(a.Operands), len(b.Operands))
	return match.Word(a.Program, b.Program) && slices.EqualFunc(a.Operands[:shared], b.Operands[:shared], match.Word)
}

// reaches reports whether a path pattern covers a typical file of another.
func reaches(pattern, other string) bool {
	g := match.ParseGlob(other)
	file := strings.ReplaceAll(g.Text, "*", "x")
	if g.DirOnly {
		file += "/x.md"
	}
	if g.Home {
		return match.Path(pattern, match.Place{InHome: match.Fold(file)})
	}
	return match.Path(pattern, match.File(file))
}

func (u *Upgraded) add(e, original Exception) {
	text := AddExceptions(u.Text, e)
	what := fmt.Sprintf("Exception %s names %s, but what it covers moves to %s", original.ID, original.Rule, e.Rule)
	if p, err := Parse(u.Root, text); err == nil {
		u.Policy, u.Text = p, text
		u.notef("%s; a copy, %s, is added for that rule.", what, e.ID)
	} else {
		u.notef("%s, which will ask. No copy could be added (%s); write one yourself to keep it.", what, Errors(err)[0].Message)
	}
}

// withVersion returns the text of a valid policy with another number in "version".
func withVersion(text []byte, version int) []byte {
	mark, body := fsys.CutBOM(text)
	var parser unstable.Parser
	// Old Macs end lines with a bare CR. Taking each for LF keeps every offset.
	parser.Reset(bytes.ReplaceAll(body, []byte("\r"), []byte("\n")))
	for parser.NextExpression() && parser.Expression().Kind == unstable.KeyValue {
		if name, _ := keyOf(parser.Expression()); name == "version" {
			at := parser.Range(parser.Expression().Value().Data)
			return slices.Concat([]byte(mark), body[:at.Offset], []byte(strconv.Itoa(version)), body[at.Offset+at.Length:])
		}
	}
	return text
}
