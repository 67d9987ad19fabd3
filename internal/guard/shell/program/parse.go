package program

import (
	"slices"
	"strings"

	"heeler/internal/action"
)

// flag is one entry of a row's flags.
type flag struct {
	spellings, traits string
	role              Role
	// values is how many words follow the flag, unless attached is set.
	values   int
	attached bool
}

func parseFlag(entry string) flag {
	var f flag
	entry, f.traits, _ = strings.Cut(entry, ":")
	spellings, role, valued := strings.Cut(entry, "=")
	if f.spellings = spellings; !valued {
		return f
	}
	f.values = 1
	if role, f.attached = strings.CutPrefix(role, "?"); strings.HasPrefix(role, "=") {
		role, f.values = role[1:], 2
	}
	if f.role = Role(role); role == "" {
		f.role = Text
	}
	return f
}

// commonFlags mean the same to every program whose row does not say otherwise.
const commonFlags = "--help,-help --dry-run,--dryrun=?:dry --env-file,--envfile,--dotenv,--env-file-if-exists=loads " +
	"--exclude,--ignore,--ignore-pattern,--exclude-dir=?"

type parser struct {
	Invocation
	tables   [][]row
	path     []string
	rows     []*row
	words    []string
	operands []string
	// unsure is set after a flag that the table does not know.
	unsure bool
	// settled is set once no further subcommand can come.
	settled, flagsEnded bool
}

// Parse sorts the words of a command, the program first.
func Parse(words []string) *Invocation { return parse(tables(), words) }

func parse(tables [][]row, words []string) *Invocation {
	p := &parser{tables: tables, words: words[1:]}
	p.Program, p.Dashes = Name(words[0]), -1
	p.Known = p.descend(family(p.Program))
	if p.Is(Bundled) && len(p.words) > 0 && !strings.HasPrefix(p.words[0], "-") {
		bundle := p.words[0]
		p.words = p.words[1:]
		for _, letter := range bundle[:min(len(bundle), maxCluster)] {
			p.flag("-" + string(letter))
		}
	}
	for len(p.words) > 0 {
		word := p.words[0]
		p.words = p.words[1:]
		switch {
		case p.flagsEnded || len(word) < 2 || word[0] != '-':
			p.operand(word)
		case word == "--":
			p.flagsEnded, p.unsure, p.Dashes = true, false, len(p.operands)
		default:
			p.flag(word)
		}
	}
	p.assignRoles()
	p.AnyOrder, p.DryRun = p.Is(Tasks), p.Is(Dry)
	p.Changes = (p.Is(Changes) || p.Is(InPlace) && slices.Contains(p.roles(), string(Format)+"...")) && !p.DryRun
	// A script of the project's may well ignore the flag.
	p.Help = p.Has("--help") && (p.Known || !strings.Contains(words[0], "/"))
	return &p.Invocation
}

// descend moves to the row of a program or subcommand, if it has one.
func (p *parser) descend(name string) bool {
	r := find(p.tables, append(slices.Clone(p.path), name))
	if r == nil {
		return false
	}
	if len(p.rows) > 0 {
		p.Sub = strings.TrimSpace(p.Sub + " " + name)
		above := p.rows[len(p.rows)-1]
		if listed(above.traits, string(Local), " ") {
			p.rows = p.rows[:len(p.rows)-1]
		}
		// Whether files change is for the subcommand to say.
		if listed(above.traits, string(Changes), " ") {
			p.traits = slices.DeleteFunc(p.traits, func(t Trait) bool { return t == Changes })
		}
	}
	p.path, p.rows = append(p.path, name), append(p.rows, r)
	for trait := range strings.FieldsSeq(r.traits) {
		if reader, ok := strings.CutPrefix(trait, "as:"); ok {
			p.Reader = reader
		} else {
			p.traits = append(p.traits, Trait(trait))
		}
	}
	return true
}

func (p *parser) roles() []string {
	if len(p.rows) == 0 {
		return nil
	}
	return strings.Fields(p.rows[len(p.rows)-1].operands)
}

func (p *parser) operand(word string) {
	// The value of an unknown flag, or a toolchain as in "cargo +nightly publish".
	unsure := p.unsure || len(p.Operands) == 0 && strings.HasPrefix(word, "+")
	p.unsure = false
	if p.Known && !p.settled && !p.flagsEnded && p.descend(word) {
		for _, skipped := range p.operands {
			p.Args = append(p.Args, Arg{Role: Maybe, Text: skipped, Flag: "-"})
		}
		p.Operands, p.operands = append(p.Operands, action.Operand{Text: word}), nil
		return
	}
	if roles := p.roles(); len(p.operands) < len(roles) && roles[len(p.operands)] == string(Command) {
		p.Rest, p.words = append([]string{word}, p.words...), nil
		if p.Is(Dashed) && !p.flagsEnded {
			p.Rest = p.Rest[slices.Index(p.Rest, "--")+1:]
		}
		for _, word := range p.Rest {
			if !strings.HasPrefix(word, "-") {
				p.Operands = append(p.Operands, action.Operand{Text: word})
			}
		}
		return
	}
	p.settled = p.settled || !unsure
	p.flagsEnded = p.flagsEnded || p.Is(Ordered) && !unsure
	p.Operands, p.operands = append(p.Operands, action.Operand{Text: word, MaybeValue: unsure}), append(p.operands, word)
}

func (p *parser) lookup(spelling string) (flag, bool) {
	for _, r := range slices.Backward(p.rows) {
		if f, ok := lookupIn(r.flags, spelling); ok {
			return f, true
		}
	}
	return lookupIn(commonFlags, spelling)
}

func lookupIn(flags, spelling string) (flag, bool) {
	if strings.Contains(flags, spelling) {
		for entry := range strings.FieldsSeq(flags) {
			if f := parseFlag(entry); listed(f.spellings, spelling, ",") {
				return f, true
			}
		}
	}
	return flag{}, false
}

func (p *parser) lookupPrefix(prefix string) (flag, bool) {
	if p.Is(Prefixes) && len(prefix) > 3 {
		for entry := range strings.FieldsSeq(p.rows[len(p.rows)-1].flags) {
			if f := parseFlag(entry); strings.Contains(","+f.spellings, ","+prefix) {
				return f, true
			}
		}
	}
	return flag{}, false
}

func (p *parser) flag(word string) {
	p.unsure = false
	name, value, attached := strings.Cut(word, "=")
	f, known := p.lookup(name)
	long := word[1] == '-' || p.Is(Words) || known && len(name) > 2
	if !long {
		p.cluster(word)
		return
	}
	if !known && p.Is(Words) {
		f, known = p.lookup("-" + strings.TrimLeft(name, "-"))
	}
	if !known {
		f, known = p.lookupPrefix(name)
	}
	if known {
		p.take(f, value, attached)
		return
	}
	p.Flags, p.unsure = append(p.Flags, name), !attached
	if attached {
		p.Values, p.Args = append(p.Values, word), append(p.Args, Arg{Role: p.unknownValue(), Text: value, Flag: name})
	}
}

// unknownValue is the role of the value of a flag that the table lacks.
func (p *parser) unknownValue() Role {
	if roles := p.roles(); len(roles) > 0 && strings.HasPrefix(roles[0], string(Text)) {
		return Text
	}
	return Maybe
}

// maxCluster is longer than any run of one-letter flags that a program takes.
const maxCluster = 64

func (p *parser) cluster(word string) {
	name, value, attached := strings.Cut(word, "=")
	if !p.Known && len(name) > 2 {
		p.Flags = append(p.Flags, name) // it may as well be one long flag
	}
	for i := 1; i < min(len(word), maxCluster); i++ {
		if word[i] == '=' {
			break
		}
		f, known := p.lookup("-" + word[i:i+1])
		if p.unsure = !known; !known {
			p.Flags = append(p.Flags, "-"+word[i:i+1])
			continue
		}
		if f.values > 0 {
			p.take(f, strings.TrimPrefix(word[i+1:], "="), i+1 < len(word))
			return
		}
		p.take(f, "", false)
	}
	if attached {
		p.unsure = false
		p.Values, p.Args = append(p.Values, word), append(p.Args, Arg{Role: p.unknownValue(), Text: value, Flag: name})
	}
}

func (p *parser) take(f flag, value string, attached bool) {
	if !attached && !f.attached && f.values > 0 && len(p.words) >= f.values {
		value, p.words, attached = p.words[f.values-1], p.words[f.values:], true
	}
	spellings := strings.Split(f.spellings, ",")
	if attached {
		for _, spelling := range spellings {
			p.Values = append(p.Values, spelling+"="+value)
		}
		if f.role == Command {
			p.Rest, p.words = append([]string{value}, p.words...), nil
		} else if f.role != "" {
			p.Args = append(p.Args, Arg{Role: f.role, Text: value, Flag: spellings[0]})
		}
	}
	if switched := f.values == 0 || f.traits == string(Dry); switched && (value == "false" || value == "none") {
		return
	}
	p.Flags = append(p.Flags, spellings...)
	for trait := range strings.SplitSeq(f.traits, "+") {
		if trait != "" {
			p.traits = append(p.traits, Trait(trait))
		}
	}
}

// assignRoles gives the operands their roles, now that their number is known.
func (p *parser) assignRoles() {
	roles := p.roles()
	given := func(by ...Role) bool {
		return slices.ContainsFunc(p.Args, func(arg Arg) bool { return slices.Contains(by, arg.Role) })
	}
	if len(roles) > 0 && roles[0] == string(Pattern) && (given(Pattern, Rules) || p.Is(Lists)) {
		roles = roles[1:]
	}
	if last := len(roles) - 1; last > 0 && roles[last] == string(Dest) && (given(Into) || len(p.operands) == 1) {
		roles = roles[:last]
	}
	repeats := slices.IndexFunc(roles, func(role string) bool { return strings.HasSuffix(role, "...") })
	for i, text := range p.operands {
		role, fromEnd := string(Maybe), len(p.operands)-i
		switch {
		case repeats < 0 || i < repeats:
			if i < len(roles) {
				role = roles[i]
			}
		case fromEnd < len(roles)-repeats:
			role = roles[len(roles)-fromEnd]
		default:
			role = strings.TrimSuffix(roles[repeats], "...")
		}
		p.Args = append(p.Args, Arg{Role: Role(role), Text: text})
	}
}
