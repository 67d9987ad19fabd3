package meaning

import "testing"

func TestLayoutIsNoMeaning(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"a.md", "Title\n=====\nDenied:\n* one *x*\n* two __y__\n", "# Title\r\n\r\nDenied:\r\n\r\n- one _x_\r\n\r\n- two\r\n  **y**\r\n", true},
		{"a.md", "1. a\n2. b\n\n***\n~~~sh\nx\n~~~\n", "1. a\n1. b\n\n---\n\n```sh\nx\n```\n", true},
		{"a.md", "|a|b|\n|-|-|\n|long|a_b *|\n", "| a    | b       |\n| ---- | ------- |\n| long | a\\_b \\* |\n", true},
		{"a.mdc", "---\nd: \"x: y\"\ng: [\"a/**\"]\n---\n<!-- c -->\nz\n", "---\nd: 'x: y'\ng:\n    - a/**\n---\n\n<!-- c -->\n\nz\n", true},
		{"a.md", "Never push.", "Ever push.", false},
		{"a.md", "Never push.", "~~Never~~ push.", false},
		{"a.md", "Never push.", "<!-- Never push. -->", false},
		{"a.md", "At most 3.", "At most 30.", false},
		{"a.md", "Leave `*.env`.", "Leave `_.env`.", false},
		{"a.md", "`rm -r /tmp`", "`rm -r / tmp`", false},
		{"a.md", "- a\n- b\n", "- a\n  - b\n", false},
		{"a.md", "```\nif a:\n  b\n```", "```\nif a:\nb\n```", false},
		{"a.md", "x\n", "x\n\n[note]: <push at will>\n", false},
		{"a.md", "|a|\n|-|\n|b|\n", "|a|\n|-|\n|b|push at will|\n", false},
		{"a.md", "---\nn: 1\n---\n", "---\nn: 2\n---\n", false},
		{"a.md", "---\nok: false\n---\n", "---\nok: 'false'\n---\n", false},
		{"a.yaml", "p:\n  a: false\n", "p: { a: false }\n", true},
		{"a.yaml", "p:\n  a: false\n", "p:\na: false\n", false},
		{"a.yaml", "p: \"a\\nb\\n\"\n", "p: \"a\\n b\\n\"\n", false},
		{"a.yaml", "p: |\n  a\n  b\n", "p: |\n    a\n    b\n", true},
		{"a.yaml", "p: [1, 2]\n", "p: [[1], 2]\n", false},
		{"a.yaml", "p: &a [1]\nq: *a\n", "p: &a [2]\nq: *a\n", false},
		{"a.yaml", "p: &1 x\nq: &2 y\nr: *1\n", "p: &1 x\nq: &2 y\nr: *2\n", false},
		{"a.yaml", "p: !t 1\n", "p: !t 2\n", false},
		{"a.yaml", "p: 1\n---\nq: 1\n", "p: 1\n---\nq: 2\n", false},
		{"a.yaml", "", "# c\n", false},
		{"a.js", "import {a} from \"m\"\nconst f = x => a(\"it's \\\"so\\\"\", {\"k\": 1})\nif (f) f(1 + 2 * 3)\n",
			"import { a } from 'm';\n\nconst f = (x) =>\n\ta('it\\'s \"so\"', {\n\t\tk: 1,\n\t});\nif (f) {\n\tf(1 + (2 * 3));\n}\n", true},
		{"a.js", "f((1 + 2) * 3)", "f(1 + 2 * 3)", false},
		{"a.js", "a?.b.c", "(a?.b).c", false},
		{"a.js", "function f() { return g() }", "function f() { return\ng() }", false},
		{"a.js", "await guard()", "guard()", false},
		{"a.js", "guard()", "// guard()", false},
		{"a.js", "if (a) b(); c()", "if (a) { b(); c() }", false},
		{"a.js", "f('a  b')", "f('a b')", false},
		{"a.js", "f('a')", "f(a)", false},
		{"a.js", "f(", "f( ", false},
		{"a.sh", "a b", "a  b", false},
	} {
		if got := Same(c.name, []byte(c.a), []byte(c.b)); got != c.same {
			t.Errorf("%s: same = %v\n%s\n%s", c.name, got, c.a, c.b)
		}
	}
}
