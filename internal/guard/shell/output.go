package shell

import (
	"encoding/base64"
	"path"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/program"
)

// The readers in this file are for programs whose output becomes the argument
// or the script of another.

func (in *interpreter) cat(c *call) {
	in.ordinary(c)
	for _, name := range c.Positional() {
		in.print(in.content(c.scope, name))
	}
}

func (in *interpreter) echo(c *call) {
	if in.stdout == nil {
		return
	}
	args := c.words[1:]
	if c.Program == "printf" {
		if len(args) > 1 && args[0] == "--" {
			args = args[1:]
		}
		in.printf(args)
		return
	}
	escapes := false
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		escapes, args = escapes || strings.Contains(args[0], "e"), args[1:]
	}
	text := strings.Join(args, " ")
	if escapes {
		text = unescapeC(text)
	}
	in.printLines(text)
}

func (in *interpreter) printf(args []string) {
	if len(args) == 0 {
		return
	}
	format, args := unescapeC(args[0]), args[1:]
	for left := -1; left != len(args) && left != 0 && in.spend(1); {
		left = len(args)
		for rest := format; rest != "" && in.spend(1); {
			before, after, found := strings.Cut(rest, "%")
			in.print(before)
			after = strings.TrimLeft(after, "0123456789.-+ #")
			if !found || after == "" {
				break
			}
			if rest = after[1:]; after[0] == '%' {
				in.print("%")
			} else if len(args) > 0 {
				in.print(args[0])
				args = args[1:]
			}
		}
		if len(args) == 0 {
			break
		}
	}
}

func (in *interpreter) base64(c *call) {
	in.arguments(c)
	if c.Has("-d") && len(c.Positional()) == 0 {
		if data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(in.stdin)); err == nil {
			in.print(string(data))
		}
	}
}

// printName is for programs that print a path or a harmless word.
func (in *interpreter) printName(c *call) {
	args := c.Positional()
	switch {
	case c.Program == "pwd":
		in.printLines(c.dir)
	case c.Program == "mktemp":
		in.mktemp(c)
	case c.Program == "date", c.Program == "seq":
		in.printLines(someNumber)
	case len(args) == 0:
	case hasSet(args[0]) && c.Program == "basename":
		in.printLines(someNumber)
	case hasSet(args[0]) && c.Program == "dirname":
		in.printLines(args[0] + action.Unknown)
	case hasSet(args[0]), c.Program == "cygpath":
		in.printLines(args[0])
	case c.Program == "basename":
		in.printLines(strings.TrimSuffix(path.Base(args[0]), strings.Join(args[1:], "")))
	case c.Program == "dirname" && args[0] == action.Unknown:
	case c.Program == "dirname":
		in.printLines(path.Dir(strings.TrimSuffix(args[0], "/")))
	default:
		in.printLines(in.Disk.Resolve(in.abs(c.scope, args[0])))
	}
}

func (in *interpreter) mktemp(c *call) {
	name := fsys.Join(in.Temp, "tmp.XXXXXX")
	if args := c.Positional(); len(args) == 1 && strings.Contains(args[0], "XXX") && !c.Has("-t", "-p") {
		name = args[0]
	}
	in.made[in.abs(c.scope, name)] = c.Has("-d", "--directory")
	in.printLines(name)
}

func (in *interpreter) ls(c *call) {
	if in.stdout == nil {
		return
	}
	names := c.Positional()
	if len(names) == 0 {
		names = []string{"."}
	}
	for _, name := range names {
		if c.Has("-d") || !in.Disk.IsDir(in.abs(c.scope, name)) {
			in.printLines(name)
			continue
		}
		inside := c.scope
		inside.dir = in.abs(c.scope, name)
		in.printLines(in.matches("*", inside, c.Is(program.Hidden))...)
	}
}
