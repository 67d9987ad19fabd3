package shell

import (
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/guard/shell/program"
)

// env also notices that printing the environment shows what a loader put there.
func (in *interpreter) env(c *call) {
	in.ordinary(c)
	if !slices.ContainsFunc(c.Rest, func(word string) bool { return !strings.Contains(word, "=") }) {
		for _, name := range in.loaded {
			in.read(c.scope, name, nil)
		}
	}
}

func (in *interpreter) dotenv(c *call) {
	if len(c.All(program.Loads)) == 0 {
		in.loaded = append(in.loaded, in.abs(c.scope, ".env"))
	}
	if c.Has("-p") || c.Sub == "" && len(c.Rest) > 0 && (c.Rest[0] == "list" || c.Rest[0] == "get") {
		c.Rest = nil
		in.env(c)
		return
	}
	in.ordinary(c)
}

// evalRest is for wrappers that hand their operands to a shell as one text.
func (in *interpreter) evalRest(c *call) {
	if len(c.Rest) > 0 && strings.Contains(c.Rest[0], " ") {
		in.script(strings.Join(c.Rest, " "), c.scope)
		return
	}
	in.ordinary(c)
}

func (in *interpreter) xargs(c *call) {
	in.arguments(c)
	command, items := c.Rest, strings.Fields(in.stdin)
	if len(command) == 0 {
		command = []string{"echo"}
	}
	placeholder := c.Value("-I") + c.Value("-J") + c.Value("-i")
	if placeholder == "" && (c.Has("-i") || c.Program == "parallel") {
		placeholder = "{}"
	}
	if placeholder != "" || c.Has("-0", "-d") {
		items = lines(in.stdin)
	}
	if i := slices.Index(command, ":::"); i >= 0 {
		command, items = command[:i], command[i+1:]
	}
	if len(items) == 0 {
		items = []string{action.Unknown}
	}
	outer := in.stdin
	in.stdin = ""
	in.runOver(command, placeholder, items, c.scope)
	in.stdin = outer
}

// runOver runs a command for each item in place of the placeholder, or once
// with all the items at its end.
func (in *interpreter) runOver(command []string, placeholder string, items []string, s scope) {
	if placeholder == "" || !slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, placeholder) }) {
		in.external(slices.Concat(command, items), s)
		return
	}
	for _, item := range items {
		in.external(mapped(command, func(word string) string {
			if !in.spend(1 + (len(word)+strings.Count(word, placeholder)*len(item))/bytesPerStep) {
				return ""
			}
			return strings.ReplaceAll(word, placeholder, item)
		}), s)
	}
}

// runPackage is for npx and its kin, whose command may carry a version.
func (in *interpreter) runPackage(c *call) {
	in.arguments(c)
	if len(c.Rest) == 0 {
		return
	}
	name := c.Rest[0]
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	if name == "dotenv-cli" {
		name = "dotenv"
	}
	in.external(append([]string{name}, c.Rest[1:]...), c.scope)
}

func (in *interpreter) nodeManager(c *call) {
	switch operands := c.Positional(); {
	case c.Reader == "workspace":
		in.run(append([]string{c.Program}, c.Rest...), c.scope)
	case c.Program == "bun" && len(c.All(program.Code)) > 0:
		c.Reader = "javascript"
		in.language(c)
	case c.Program == "yarn" && len(c.Operands) == 0 && !c.Has("--version", "-v"):
		c.Changes = true
	case c.Sub == "" && len(operands) > 0 && program.Known(operands[0]) && operands[0] != "npm":
		// Yarn and pnpm run a package's program as if it were a subcommand.
		in.run(c.words[max(1, slices.Index(c.words, operands[0])):], c.scope)
	default:
		in.arguments(c)
	}
}

// goRun treats "go run ./cmd/tool" as the program "tool".
func (in *interpreter) goRun(c *call) {
	if len(c.Rest) == 0 {
		return
	}
	name, _, _ := strings.Cut(c.Rest[0], "@")
	args := c.Rest[1:]
	if name = in.abs(c.scope, name); strings.HasSuffix(name, ".go") {
		name = path.Dir(name)
		for len(args) > 0 && strings.HasSuffix(args[0], ".go") {
			args = args[1:]
		}
	}
	if base := path.Base(name); base == "heeler" || strings.Contains(c.Rest[0], "@") || c.Sub == "tool" {
		in.program(append([]string{base}, args...), c.scope)
		return
	}
	for _, arg := range args {
		in.mayRead(c.scope, arg)
	}
}

func (in *interpreter) goBuild(c *call) {
	in.arguments(c)
	if packages := c.Positional(); len(packages) == 1 && c.Has("-o") {
		in.renamed[in.abs(c.scope, c.Value("-o"))] = in.abs(c.scope, packages[0])
	}
}

// jvm makes the wrapper scripts of Maven and Gradle count as those programs,
// and a task of one Gradle project count as that task.
func (in *interpreter) jvm(c *call) {
	if name, wrapped := strings.CutSuffix(c.Program, "w"); wrapped {
		in.program(append([]string{name}, c.words[1:]...), c.scope)
		return
	}
	for _, operand := range c.Positional() {
		if i := strings.LastIndexByte(operand, ':'); i >= 0 && c.Program == "gradle" {
			c.Operands = append(c.Operands, action.Operand{Text: operand[i+1:]})
		}
	}
}

// clientSettings is for an agent client's own commands that edit its settings.
func (in *interpreter) clientSettings(c *call) {
	folder := "~/." + strings.TrimSuffix(strings.TrimSuffix(c.Program, "-agent"), "-cli")
	if c.Program == "opencode" || c.Program == "devin" {
		folder = "~/.config/" + c.Program
	}
	if !c.Help {
		in.write(c.scope, in.Disk.ExpandHome(folder), true)
	}
}
