package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/guard/shell/flow"
)

// function is a shell function, with the text that its positions refer to.
type function struct {
	body *syntax.Stmt
	text string
	// active is set during a call: reading a recursive function once is enough.
	active bool
}

func (in *interpreter) statements(list []*syntax.Stmt, w worlds) outcome {
	result := outcome{ok: w}
	for _, stmt := range list {
		w = result.all().or(w)
		result = in.statement(stmt, w)
	}
	return result
}

func (in *interpreter) statement(stmt *syntax.Stmt, w worlds) outcome {
	if stmt == nil || !in.spend(1) {
		return outcome{ok: w}
	}
	var result outcome
	if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && len(stmt.Redirs) == 0 {
		result = in.binary(binary, w)
	} else {
		source := in.source
		for _, s := range w {
			in.quote(stmt)
			in.redirected(stmt.Redirs, s, func() { result = result.and(in.command(stmt.Cmd, s)) })
		}
		in.source = source
	}
	switch {
	case stmt.Background:
		return outcome{ok: w}
	case stmt.Negated:
		return outcome{ok: result.failed.or(result.ok), failed: result.ok}
	}
	return result
}

// quote makes the statement the source of the effects that follow.
func (in *interpreter) quote(stmt *syntax.Stmt) {
	if in.translated {
		return
	}
	from, to := stmt.Pos().Offset(), uint(0)
	if stmt.Cmd != nil {
		to = stmt.Cmd.End().Offset()
	}
	for _, redirect := range stmt.Redirs {
		to = max(to, redirect.Word.End().Offset())
	}
	if from < to && to <= uint(len(in.text)) {
		in.source = in.text[from:to]
	}
}

func (in *interpreter) command(command syntax.Command, s scope) outcome {
	switch c := command.(type) {
	case nil:
		in.sink.Take(in.input) // $(<file)
	case *syntax.CallExpr:
		return in.simple(c, s)
	case *syntax.BinaryCmd:
		return in.binary(c, worlds{s})
	case *syntax.Block:
		return in.statements(c.Stmts, worlds{s})
	case *syntax.Subshell:
		in.statements(c.Stmts, worlds{s})
	case *syntax.IfClause:
		return in.conditional(c, worlds{s})
	case *syntax.WhileClause:
		return in.whileLoop(c, s)
	case *syntax.ForClause:
		return in.forLoop(c, s)
	case *syntax.CaseClause:
		in.word(c.Word, s)
		after := worlds{s}
		for _, item := range c.Items {
			after = after.and(in.statements(item.Stmts, worlds{s}).all())
		}
		return outcome{ok: after}
	case *syntax.FuncDecl:
		if c.Name == nil {
			return in.statement(c.Body, worlds{s})
		}
		in.functions[c.Name.Value] = function{body: c.Body, text: in.text}
	case *syntax.DeclClause:
		return succeeds(in.declare(c, s))
	case *syntax.TestClause:
		return in.testExpression(c.X, s)
	case *syntax.TimeClause:
		return in.statement(c.Stmt, worlds{s})
	case *syntax.CoprocClause:
		in.statement(c.Stmt, worlds{s})
	default:
		in.substitutions(c, s)
		return eitherWay(s)
	}
	return succeeds(s)
}

func (in *interpreter) binary(c *syntax.BinaryCmd, w worlds) outcome {
	switch c.Op {
	case syntax.AndStmt:
		left := in.statement(c.X, w)
		return in.statement(c.Y, left.ok.or(w)).and(outcome{failed: left.failed})
	case syntax.OrStmt:
		outer, before := in.stdout, 0
		if outer != nil {
			before = outer.Len()
		}
		left := in.statement(c.X, w)
		if outer != nil && outer.Len() > before {
			in.stdout = nil // a fallback prints instead of the first choice, not after it
		}
		right := in.statement(c.Y, left.failed.or(left.ok).or(w))
		in.stdout = outer
		return right.and(outcome{ok: left.ok})
	}
	var result outcome
	for _, s := range w {
		outer, from := in.streams, len(in.effects)
		in.input = in.piping(func() { in.stdin = in.capture(func() { in.statement(c.X, worlds{s}) }) + "\n" })
		in.piped = in.since(from)
		if last := in.statement(c.Y, worlds{s}); len(last.failed) > 0 {
			result.failed = w
		}
		in.stdin, in.piped, in.input = outer.stdin, outer.piped, outer.input
	}
	result.ok = w
	return result
}

func (in *interpreter) conditional(c *syntax.IfClause, w worlds) outcome {
	if len(c.Cond) == 0 {
		return in.statements(c.Then, w)
	}
	test := in.statements(c.Cond, w)
	result := in.statements(c.Then, test.ok.or(w))
	if c.Else == nil {
		return result.and(outcome{ok: test.failed})
	}
	return result.and(in.conditional(c.Else, test.failed.or(w)))
}

// whileLoop reads the body once, or once a line where the loop reads its input.
func (in *interpreter) whileLoop(c *syntax.WhileClause, s scope) outcome {
	w := worlds{s}
	for in.spend(1) {
		before := len(in.stdin)
		w = in.statements(c.Do, in.statements(c.Cond, w).all().or(w)).all().or(w)
		if len(in.stdin) == before || strings.TrimSpace(in.stdin) == "" {
			break
		}
	}
	return outcome{ok: w}
}

func (in *interpreter) forLoop(c *syntax.ForClause, s scope) outcome {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		in.substitutions(c.Loop, s)
		return in.statements(c.Do, worlds{s})
	}
	var items []string
	data := in.drawing(func() { items = in.fields(loop.Items, s) })
	if !loop.InPos.IsValid() {
		items, _ = in.lookup(s, positional)
	}
	if len(items) == 0 {
		items = []string{someNumber}
	}
	w := worlds{s}
	for _, item := range items {
		round := make(worlds, len(w))
		for i, s := range w {
			round[i] = s.set(loop.Name.Value, item).holding(data)
		}
		w = in.statements(c.Do, round).all().or(round)
	}
	return outcome{ok: w}
}

func (in *interpreter) simple(c *syntax.CallExpr, s scope) outcome {
	from, outer := len(in.effects), in.substituted
	var words []string
	drawn := in.drawing(func() { words = in.fields(c.Args, s) })
	defer in.giving(words, drawn)()
	in.substituted = in.since(from)
	defer func() { in.substituted = outer }()
	inner := s
	for _, assign := range c.Assigns {
		inner = in.assign(assign, inner)
	}
	if len(words) == 0 {
		return succeeds(inner)
	}
	result := in.run(words, inner)
	if len(c.Assigns) > 0 && words[0] != "read" {
		// The assignments were for this command alone.
		for _, w := range []worlds{result.ok, result.failed} {
			for i := range w {
				w[i].vars = s.vars
			}
		}
	}
	return result
}

// testExpression reads the inside of [[ ]].
func (in *interpreter) testExpression(x syntax.TestExpr, s scope) outcome {
	if !in.spend(1) {
		return eitherWay(s)
	}
	switch node := x.(type) {
	case *syntax.UnaryTest:
		// The parser gives "!" all that follows it, and the shell only the first test.
		if both, ok := node.X.(*syntax.BinaryTest); ok && node.Op == syntax.TsNot && both.Op == syntax.AndTest {
			first := &syntax.UnaryTest{Op: syntax.TsNot, X: both.X}
			return in.testExpression(&syntax.BinaryTest{Op: syntax.AndTest, X: first, Y: both.Y}, s)
		}
		if node.Op == syntax.TsNot {
			inner := in.testExpression(node.X, s)
			return outcome{ok: inner.failed, failed: inner.ok}
		}
		if word, ok := node.X.(*syntax.Word); ok {
			return in.test([]string{node.Op.String(), in.word(word, s)}, s)
		}
	case *syntax.BinaryTest:
		if node.Op == syntax.AndTest {
			return outcome{ok: in.testExpression(node.Y, in.testExpression(node.X, s).ok[0]).ok, failed: worlds{s}}
		}
	case nil:
		return eitherWay(s)
	}
	in.substitutions(x, s)
	return eitherWay(s)
}

// substitutions reads the commands inside a node whose own value does not matter.
func (in *interpreter) substitutions(node syntax.Node, s scope) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			in.output(n.Stmts, s)
		case *syntax.ProcSubst:
			in.output(n.Stmts, s)
		default:
			return in.spend(1)
		}
		return false
	})
}

// output reads commands in a subshell and returns what they print.
func (in *interpreter) output(list []*syntax.Stmt, s scope) (text string) {
	before := in.expanded
	printed := in.piping(func() { text = in.capture(func() { in.nested(func() { in.statements(list, worlds{s}) }) }) })
	in.expanded = flow.Join(before, printed)
	return text
}
