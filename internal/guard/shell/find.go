package shell

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
)

// truth is the value of a test that may depend on what the guard does not look at.
type truth struct{ maybeTrue, maybeFalse bool }

func certainly(b bool) truth { return truth{b, !b} }

// visit is one evaluation of a find expression.
type visit struct {
	action.Entry
	// shown is the path as find would print it, and full the absolute one.
	shown, full string
	// wanted is the action that is asked about, and reached whether it may run.
	wanted          int
	reached, pruned bool
	// unsure is set below a test whose answer is not known.
	unsure bool
}

type findTest func(*visit) truth

// findParser reads a find expression into a function, and a list of actions.
type findParser struct {
	in    *interpreter
	words []string
	// actions holds the command of each; one that only prints has none.
	actions            [][]string
	minDepth, maxDepth int
}

// maxFindWords bounds an expression, and with it the parser's recursion.
const maxFindWords = 2000

func (in *interpreter) find(c *call) {
	words := c.words[1:]
	for len(words) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s"}, words[0]) {
		words = words[1:]
	}
	n := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") || word == "(" || word == "!" })
	if n < 0 {
		n = len(words)
	}
	if len(words)-n > maxFindWords {
		in.giveUp("the find expression is too long")
		return
	}
	tops := words[:n]
	if n == 0 {
		tops = []string{"."}
	}
	p := findParser{in: in, words: words[n:], maxDepth: 1 << 30}
	test := p.or()
	if len(p.actions) == 0 {
		test = both(test, p.action(nil))
	}
	for _, top := range tops {
		for i, command := range p.actions {
			if name := p.found(test, i, top, c.scope); command == nil {
				in.printLines(name)
			} else if name != "" {
				in.runOver(command, "{}", []string{name}, c.scope)
			}
		}
	}
}

// found returns a word for the files below top that reach one action.
func (p *findParser) found(test findTest, wanted int, top string, s scope) string {
	set := fileSet{top: p.in.abs(s, top), shown: top}
	set.tree.Pick = func(e action.Entry) action.Choice {
		depth := strings.Count(e.Rel, "/") + min(1, len(e.Rel))
		v := visit{Entry: e, shown: set.name(e), full: fsys.Join(set.top, e.Rel), wanted: wanted}
		if depth >= p.minDepth {
			test(&v)
		}
		return action.Choice{Take: v.reached, Prune: v.pruned || depth >= p.maxDepth}
	}
	if !p.in.Disk.IsFile(set.top) {
		return p.in.token(set)
	}
	if set.tree.Pick(action.Entry{}).Take {
		return top
	}
	return ""
}

func (p *findParser) next() string {
	if len(p.words) == 0 {
		return ""
	}
	word := p.words[0]
	p.words = p.words[1:]
	return word
}

func (p *findParser) at(words ...string) bool {
	return len(p.words) > 0 && slices.Contains(words, p.words[0])
}

func (p *findParser) or() findTest {
	test := p.and()
	for p.at("-o", "-or", ",") {
		p.next()
		test = not(both(not(test), not(p.and())))
	}
	return test
}

func (p *findParser) and() findTest {
	test := always
	for len(p.words) > 0 && !p.at("-o", "-or", ",", ")") {
		test = both(test, p.primary())
	}
	return test
}

func always(*visit) truth { return certainly(true) }

func not(test findTest) findTest {
	return func(v *visit) truth {
		t := test(v)
		return truth{t.maybeFalse, t.maybeTrue}
	}
}

func both(left, right findTest) findTest {
	return func(v *visit) truth {
		l := left(v)
		if !l.maybeTrue {
			return l
		}
		unsure := v.unsure
		v.unsure = unsure || l.maybeFalse
		r := right(v)
		v.unsure = unsure
		return truth{r.maybeTrue, l.maybeFalse || r.maybeFalse}
	}
}

func (p *findParser) action(command []string) findTest {
	index := len(p.actions)
	p.actions = append(p.actions, command)
	return func(v *visit) truth {
		v.reached = v.reached || v.wanted == index
		return truth{maybeTrue: true, maybeFalse: command != nil}
	}
}

func (p *findParser) primary() findTest {
	switch word := p.next(); word {
	case "(":
		defer p.next()
		return p.or()
	case "!", "-not":
		return not(p.primary())
	case "-print", "-print0", "-ls":
		return p.action(nil)
	case "-printf":
		p.next()
		return p.action(nil)
	case "-fprint", "-fprint0", "-fls":
		return p.action([]string{"truncate", "--", p.next()})
	case "-delete":
		return p.action([]string{"rm", "--", "{}"})
	case "-exec", "-execdir", "-ok", "-okdir":
		command := []string{"env"}
		for len(p.words) > 0 && !p.at(";", "+") {
			command = append(command, p.next())
		}
		p.next()
		return p.action(command[min(1, len(command)-1):])
	case "-prune":
		return func(v *visit) truth {
			v.pruned = v.pruned || !v.unsure
			return certainly(true)
		}
	case "-maxdepth", "-mindepth":
		if n, err := strconv.Atoi(p.next()); err == nil && word == "-maxdepth" {
			p.maxDepth = n
		} else if err == nil {
			p.minDepth = n
		}
		return always
	case "-a", "-and", "-depth", "-xdev", "-mount", "-follow", "-true", "-quit":
		return always
	default:
		return p.condition(word)
	}
}

func (p *findParser) condition(word string) findTest {
	switch word {
	case "-empty", "-false":
		// An empty file has nothing to show or to lose.
		return not(always)
	case "-readable", "-writable", "-executable", "-nouser", "-nogroup":
		return unknowable
	}
	value := p.next()
	fold := func(text string) string { return text }
	if strings.HasPrefix(word, "-i") {
		fold = strings.ToLower
	}
	switch word {
	case "-name", "-iname":
		return func(v *visit) truth { return certainly(wildcard(fold(value), fold(path.Base(v.shown)))) }
	case "-path", "-ipath", "-wholename", "-iwholename":
		return func(v *visit) truth { return certainly(wildcard(fold(value), fold(v.shown))) }
	case "-regex", "-iregex":
		if strings.Contains(value, `\(`) {
			value = extended(value)
		}
		if re, err := regexp.Compile("^(" + fold(value) + ")$"); err == nil {
			return func(v *visit) truth { return certainly(re.MatchString(fold(v.shown))) }
		}
	case "-type":
		return func(v *visit) truth { return certainly(strings.Contains(value, entryType(v.Entry))) }
	case "-size":
		if bytes, ok := sizeOver(value); ok {
			return func(v *visit) truth { return certainly(p.in.Disk.Size(v.full) > bytes) }
		}
	}
	return unknowable
}

func unknowable(*visit) truth { return truth{true, true} }

func entryType(e action.Entry) string {
	switch {
	case e.Link:
		return "l"
	case e.Dir:
		return "d"
	}
	return "f"
}

// sizeOver reads the "+10M" of a test for large files.
func sizeOver(value string) (int64, bool) {
	if len(value) < 3 || value[0] != '+' {
		return 0, false
	}
	unit := strings.IndexByte("ckMG", value[len(value)-1])
	n, err := strconv.ParseInt(value[1:len(value)-1], 10, 32)
	return n << (10 * max(unit, 0)), err == nil && unit >= 0
}

func (in *interpreter) fd(c *call) {
	tops := c.Positional()
	pattern := strings.Join(c.All(program.Pattern), "")
	if tops = tops[min(1, len(tops)):]; len(tops) == 0 {
		tops = []string{"."}
	}
	matches, types := c.matcher(), c.All(program.Type)
	if c.Has("-g") {
		matches = func(name string) bool { return wildcard(pattern, name) }
	}
	tree := action.Tree{SkipHidden: !c.Is(program.Hidden), SkipIgnored: !c.Is(program.Ignored), Exclude: c.All(program.Exclude)}
	tree.Pick = func(e action.Entry) action.Choice {
		kind := c.Value("-t")
		return action.Choice{Take: e.Rel != "" && strings.HasPrefix(entryType(e), kind[:min(1, len(kind))]) &&
			(len(types) == 0 || match.HasType(e.Rel, types)) && matches(path.Base(e.Rel))}
	}
	for _, top := range tops {
		if name := in.token(fileSet{top: in.abs(c.scope, top), shown: top, tree: tree}); len(c.Rest) > 0 {
			in.runOver(c.Rest, "{}", []string{name}, c.scope)
		} else {
			in.printLines(name)
		}
	}
}
