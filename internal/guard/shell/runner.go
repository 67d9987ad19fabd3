package shell

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/guard/shell/program"
)

// seeThrough reads the commands that a runner starts. It works on a copy of the
// interpreter, with steps of its own, so what it finds changes nothing of how
// the rest of the call is read.
func (in *interpreter) seeThrough(by *call, s scope) {
	runner := program.ParseRunner(by.words)
	if runner == nil || runner.Is(program.Lists) || runner.Help || in.stopped || in.runnerSteps < 0 {
		return
	}
	c := &call{Invocation: runner, scope: s, words: by.words}
	for _, dir := range c.All(program.Chdir) {
		c.dir = in.abs(c.scope, dir)
	}
	behind := *in
	if !in.indirect {
		behind.steps = in.runnerSteps
	}
	behind.effects, behind.indirect, behind.translated = nil, true, true
	behind.functions, behind.aliases = map[string]function{}, map[string][]string{}
	behind.written, behind.made = maps.Clone(in.written), maps.Clone(in.made)
	behind.linked, behind.renamed, behind.swept = map[string]string{}, map[string]string{}, map[string]bool{}
	if behind.sets = slices.Clip(in.sets); in.stdout != nil {
		behind.stdout = new(strings.Builder)
	}
	if behind.spend((len(in.written) + len(in.made)) / 8) {
		behind.nested(func() { behind.runner(c, &by.Command) })
	}
	for _, effect := range behind.effects {
		effect.Indirect = true
		in.effects = append(in.effects, effect)
	}
	if in.indirect {
		in.steps, in.stopped = behind.steps, behind.stopped
	} else {
		in.runnerSteps = behind.steps
	}
}

func (in *interpreter) runner(c *call, by *action.Command) {
	switch c.Reader {
	case "container":
		in.container(c)
	case "hosted":
		in.leave(site{contained: true}, c)
	case "remote":
		in.remote(c, by)
	case "request":
		in.request(c, by)
	case "package-script":
		in.packageScript(c)
	case "make":
		in.recipes(c)
	case "script":
		in.scriptFile(c)
	default:
		in.external(c.Rest, c.scope)
	}
}

// container keeps the disk in view: a project's container usually holds the
// project, so "npm run reset" there means what it means here.
func (in *interpreter) container(c *call) {
	in.contained = true
	s, words := scope{dir: c.dir}, c.Rest
	for _, arg := range c.Args {
		if name, value, ok := assignment(arg.Text); ok && (arg.Flag == "-e" || arg.Flag == "--env") {
			s = s.set(name, value)
		}
	}
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	if entrypoint := c.Value("--entrypoint"); entrypoint != "" {
		words = append(strings.Fields(entrypoint), words...)
	} else if names := c.Positional(); len(names) > 0 && strings.HasSuffix(c.Sub, "run") {
		if tool := toolImage(names[0]); tool != "" && len(words) > 0 && words[0] != "sh" && words[0] != "bash" && words[0] != tool {
			words = append([]string{tool}, words...)
		}
	}
	in.external(words, s)
}

// toolImage returns the program that an image, or a service named after it, starts.
func toolImage(image string) string {
	name, _, _ := strings.Cut(path.Base(image), ":")
	name = strings.TrimSuffix(name, "-cli")
	if slices.Contains([]string{"aws", "terraform", "kubectl", "helm", "pulumi", "flyway", "liquibase", "migrate", "dbmate", "atlas", "artisan", "curl"}, name) {
		return name
	}
	return ""
}

func (in *interpreter) remote(c *call, by *action.Command) {
	addresses := c.Positional()
	if len(addresses) == 0 {
		return
	}
	if c.Program != "ssh" {
		in.fetch(c.scope, addresses[0], by)
	}
	// A command for this very machine has been read already, with its files.
	if host := Host(addresses[0]); c.Program != "ssh" || !isThisMachine(host) {
		in.leave(site{host: host}, c)
	}
}

// leave reads the command that a runner hands to another machine's shell, or
// else its input. No file of this machine is in view there.
func (in *interpreter) leave(to site, c *call) {
	if in.stdinFile != "" {
		text, _ := in.fileText(c.scope, in.stdinFile)
		in.stdin, in.stdinFile = text, ""
		if slices.ContainsFunc(c.Rest, func(word string) bool { return strings.Contains(word, "sh -s") || word == "bash" || word == "sh" }) || len(c.Rest) == 0 {
			in.stdin = "" // a script file is out of sight, there as here
		}
	}
	in.site, in.busy = to, true
	in.Disk, in.Var, in.Temp = fsys.NewView(noFiles{}, "/home/"+action.Unknown, false), nil, "/tmp"
	in.written, in.made = map[string]string{}, map[string]bool{}
	s := scope{dir: in.Disk.Home}
	if text := strings.Join(append(c.All(program.Script), c.Rest...), " "); text != "" {
		in.script(withoutSets(text), s)
	} else {
		in.consume(func(text string) { in.script(text, s) })
	}
}

// request finds the host among HTTPie's "[METHOD] URL [ITEM...]".
func (in *interpreter) request(c *call, by *action.Command) {
	words := c.Positional()
	if len(words) > 1 && slices.Contains([]string{"get", "head", "options", "post", "put", "patch", "delete"}, strings.ToLower(words[0])) {
		words = words[1:]
	}
	if len(words) > 0 {
		in.fetch(c.scope, words[0], by)
	}
}

// scriptFile makes "python manage.py flush" a run of manage.py, and a package's
// entry point a run of that package's program.
func (in *interpreter) scriptFile(c *call) {
	if len(c.Rest) == 0 || c.Rest[0] == "-" {
		return
	}
	words := slices.Clone(c.Rest)
	if name, ok := strings.CutPrefix(words[0], "npm:"); ok {
		words[0], _, _ = strings.Cut(name, "@")
	}
	if _, inside, ok := strings.Cut(words[0], "node_modules/"); ok {
		words[0], _, _ = strings.Cut(strings.TrimPrefix(inside, ".bin/"), "/")
	}
	if script := program.Parse(words); !script.Known {
		script.Dir = c.dir
		in.starts(&script.Command, words, c.scope)
	}
}

// noFiles is the disk of another machine.
type noFiles struct{}

func (noFiles) Stat(string) (fs.FileInfo, error)      { return nil, fs.ErrNotExist }
func (noFiles) ReadDir(string) ([]fs.DirEntry, error) { return nil, fs.ErrNotExist }
func (noFiles) Open(string) (io.ReadCloser, error)    { return nil, fs.ErrNotExist }
func (noFiles) Readlink(string) (string, error)       { return "", fs.ErrNotExist }

// Interpreter returns the command that runs code in a language, or nil.
func Interpreter(language string) []string {
	switch language {
	case "sh", "shell", "bash", "zsh":
		return []string{"sh", "-c", "--"}
	case "powershell", "pwsh":
		return []string{"pwsh", "-Command"}
	case "cmd", "batch":
		return []string{"cmd", "/c"}
	case "python", "python3", "py":
		return []string{"python", "-c"}
	case "javascript", "typescript", "js", "ts", "node", "nodejs":
		return []string{"node", "-e"}
	case "ruby", "perl":
		return []string{language, "-e"}
	case "php":
		return []string{"php", "-r"}
	}
	return nil
}

// Code returns the effects of code that a tool runs on this machine. They are
// all indirect.
func Code(ctx Context, interpreter []string, code string) []action.Effect {
	return Command(ctx, append(interpreter, code))
}

// Command is Code for a program and its arguments.
func Command(ctx Context, words []string) []action.Effect {
	in := newInterpreter(ctx)
	if slices.ContainsFunc(words, func(word string) bool { return len(word) > MaxScript }) {
		in.giveUp(tooLong())
	}
	in.run(words, scope{dir: ctx.Dir})
	for i := range in.effects {
		in.effects[i].Indirect = true
	}
	return in.effects
}
