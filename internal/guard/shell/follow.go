package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"heeler/internal/action"
	"heeler/internal/guard/shell/flow"
	"heeler/internal/guard/shell/program"
	"heeler/internal/match"
	"heeler/internal/secret"
)

// This file tells package flow how data moves. It only watches: it adds no
// effect and spends no step.

// following is the data around the command being read.
type following struct {
	// expanded is what the words being expanded have drawn on so far.
	expanded *flow.Data
	// given is what is in the command's words, and printing is its output.
	given, printing *flow.Data
	// environment is what the call has loaded into variables that it does not name.
	environment *flow.Data
	// tracing is the flow of the command that has made the shell print all it runs.
	tracing *action.Flow
}

// drawing returns the data that f's expansions draw on.
func (in *interpreter) drawing(f func()) *flow.Data {
	outer := in.expanded
	in.expanded = nil
	f()
	drawn := in.expanded
	in.expanded = outer
	in.trace(drawn)
	return drawn
}

func (in *interpreter) trace(data *flow.Data) {
	if in.tracing != nil {
		output := flow.Output(in.tracing)
		output.Add(data)
		flow.Sink{}.Take(output)
	}
}

// piping returns the data that f prints.
func (in *interpreter) piping(f func()) (printed *flow.Data) {
	outer := in.sink
	in.sink, printed = flow.Capture()
	f()
	in.sink = outer
	return printed
}

// giving sets the data in a command's words, and returns how to set it back. What
// is unknown in the text of a nested shell may be what the outer words drew on.
func (in *interpreter) giving(words []string, drawn *flow.Data) (restore func()) {
	outer := in.given
	if in.given = drawn; outer != nil && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, action.Unknown) }) {
		in.given = flow.Join(drawn, outer)
	}
	return func() { in.given = outer }
}

// holding notes the data in the variable that was set last.
func (s scope) holding(data *flow.Data) scope {
	s.vars.data = data
	return s
}

// valueOf returns the data in a variable.
func (in *interpreter) valueOf(name string, s scope) *flow.Data {
	for b := s.vars; b != nil; b = b.next {
		if b.name == name {
			return b.data
		}
	}
	if !syntax.ValidName(name) || secret.HarmlessName(name) {
		return nil
	}
	return flow.Variable(name, in.environment)
}

// draws notes the data that a parameter expansion gives.
func (in *interpreter) draws(p *syntax.ParamExp, s scope) {
	if p.Param == nil || p.Length || p.Names != 0 {
		return
	}
	name, filter := p.Param.Value, flow.Filter(0)
	if p.Excl {
		name = s.assigned(name)
	}
	switch {
	case p.Slice != nil && (glimpses(p.Slice.Length, 1) || glimpses(p.Slice.Offset, -1)):
		filter = flow.Glimpse
	case p.Repl != nil && p.Repl.All && p.Repl.Orig != nil && p.Repl.Orig.Lit() == "?":
		return
	case p.Exp == nil || p.Exp.Word == nil:
	case strings.HasSuffix(p.Exp.Op.String(), "+"):
		return
	case p.Exp.Op == syntax.RemLargeSuffix && p.Exp.Word.Lit() == "=*":
		filter = flow.Names
	case p.Exp.Op.String()[0] == '#' && p.Exp.Word.Lit() == "*@", p.Exp.Op == syntax.RemLargeSuffix && p.Exp.Word.Lit() == ":*":
		filter = flow.Glimpse // a URL's host or scheme
	}
	in.expanded = flow.Join(in.expanded, in.valueOf(name, s).Through(filter))
}

// glimpses reports whether a slice's bound is a small number with the sign.
func glimpses(bound syntax.ArithmExpr, sign int) bool {
	if negative, ok := bound.(*syntax.UnaryArithm); ok && negative.Op == syntax.Minus {
		return glimpses(negative.X, -sign)
	}
	word, ok := bound.(*syntax.Word)
	if !ok {
		return false
	}
	n, err := strconv.Atoi(word.Lit())
	return err == nil && sign > 0 && 0 < n && n <= flow.MaxGlimpse
}

// contentSince returns the content of the files that were read from an effect on.
func (in *interpreter) contentSince(from int) (content *flow.Data) {
	for i := from; i < len(in.effects); i++ {
		if e := &in.effects[i]; e.Kind == action.Read && e.Flow == nil {
			e.Flow = &action.Flow{}
			content = flow.Join(content, flow.File(e.Flow))
		}
	}
	return content
}

// load notes that data becomes variables.
func (in *interpreter) load(data *flow.Data) {
	in.environment = flow.Join(in.environment, data)
	in.trace(data)
}

// redirects follows one redirection, whose effects start at an index.
func (in *interpreter) redirects(r *syntax.Redirect, name string, drawn *flow.Data, from int, s scope) {
	operator := r.Op.String()
	switch {
	case operator == "<" && (r.N == nil || r.N.Value == "0"):
		if in.input = in.contentSince(from); strings.HasPrefix(name, "/dev/fd/") {
			in.input = drawn
		}
	case !strings.Contains(operator, ">") || r.N != nil && r.N.Value != "1", name == "/dev/stdout", operator == ">&" && name == "1":
	case name == "/dev/null" || strings.EqualFold(name, "nul") || operator == ">&" && name == "-":
		in.sink = flow.Discard()
	case in.isStream(name) || strings.HasPrefix(name, "/dev/") || operator == ">&":
		in.sink = flow.Sink{}
	default:
		in.sink = flow.ToFile(in.abs(s, name))
	}
}

// dumps follows a command that lists the named variables, or else all of them.
func (in *interpreter) dumps(c *action.Command, names []string, s scope) {
	output := flow.Output(&c.Flow)
	if len(names) == 0 {
		output.Add(flow.Variable(action.AllVariables, in.environment))
	}
	for _, name := range names {
		output.Add(in.valueOf(name, s))
	}
	in.sink.Take(output)
}

// followBuiltin follows a builtin that has been announced.
func (in *interpreter) followBuiltin(c *action.Command, s scope) {
	switch {
	case c.Program == "set" && len(c.Words) == 0:
		in.dumps(c, nil, s)
	case c.Program == "set":
		for i, word := range c.Words {
			if word == "xtrace" && i > 0 {
				word = c.Words[i-1] + "x"
			}
			if len(word) > 1 && strings.Contains(word, "x") && strings.IndexByte("-+", word[0]) >= 0 {
				if in.tracing = nil; word[0] == '-' {
					in.tracing = &c.Flow
				}
			}
		}
	case c.Program == "eval":
		if in.load(in.given); in.given != nil && strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(in.source, "eval"), ` "`), "$(") {
			in.given = nil
		}
	}
}

// followDeclaration follows export, declare and their kin.
func (in *interpreter) followDeclaration(c *action.Command, s scope) {
	flags := strings.Join(c.Flags, "")
	if !strings.ContainsAny(flags, "fF") && (len(c.Operands) == 0 && c.Program != "local" || strings.Contains(flags, "p")) {
		names := make([]string, len(c.Operands))
		for i, operand := range c.Operands {
			names[i] = operand.Text
		}
		in.dumps(c, names, s)
	}
}

// sources follows a file that the shell runs for its variables.
func (in *interpreter) sources(name string, from int) {
	// The shell would quote each line of any other file in an error.
	if secret.IsDotenv(name) || strings.HasSuffix(name, "sh") || strings.Contains(name, "secrets") || strings.HasPrefix(name, "/dev/") {
		in.load(flow.Join(in.contentSince(from), in.given))
	}
}

// follow watches a program, and returns what to do once it has been read.
func (in *interpreter) follow(c *call) (done func()) {
	outer, input, from := in.following, in.input, len(in.effects)
	output := flow.Output(&c.Flow)
	in.printing = output
	switch {
	case c.Reader == "xargs":
		in.given, in.input = flow.Join(in.given, input), nil
	case c.Program == "env" && len(c.Rest) > 0:
		in.load(in.given)
		in.given = nil
	case c.Reader == "shell" && c.Has("-x"):
		in.tracing = &c.Flow
	}
	return func() {
		in.given, in.printing, in.input = outer.given, outer.printing, input
		if c.Reader == "shell" {
			in.tracing = outer.tracing
		}
		in.settle(c, output, from)
	}
}

// settle moves the data of a program that has been read.
func (in *interpreter) settle(c *call, output *flow.Data, from int) {
	switch filter, isFilter := flow.Of(c.Invocation); {
	case isFilter:
		in.filters(c, output, filter, from)
		return
	case c.Reader == "print":
		output.Add(in.given)
	case c.Reader == "env":
		in.printsEnvironment(c, output, from)
	case c.Program == "git" && (c.Sub == "add" || c.Sub == "stage"):
		for i := from; i < len(in.effects); i++ {
			in.effects[i].Flow = &action.Flow{Staged: true}
		}
	case c.Program == "json.tool":
		output.Add(in.contentSince(from))
		in.handsOver(c, output)
	case c.Reader == "xargs" || c.Program == "command" || len(c.Rest) > 0 && c.Reader == "":
		// The command that it starts has had the data.
	default:
		in.loadsKeys(c, from)
		in.handsOver(c, output)
	}
	in.sink.Take(output)
}

func (in *interpreter) filters(c *call, output *flow.Data, filter flow.Filter, from int) {
	if c.Reader == "grep" && in.picksSettings(c, in.effects[from:]) {
		in.contentSince(from)
		return
	}
	// Code in a filter's script has effects of its own, which stay as they are.
	if !slices.ContainsFunc(in.effects[from:], func(e action.Effect) bool { return e.Kind == action.Run }) {
		output.Add(in.contentSince(from))
	}
	output.Add(in.input)
	if c.Reader != "grep" || strings.Contains(strings.Join(c.words, " "), "/dev/fd/") {
		output.Add(in.given)
	}
	if script := strings.Join(c.All(program.Pattern), " "); script == "env" && c.Program == "jq" || script == "$ENV" ||
		c.Reader == "awk" && strings.Contains(script, "in ENVIRON") && strings.Contains(script, "ENVIRON[") {
		output.Add(flow.Variable(action.AllVariables, in.environment))
		if c.Reader == "awk" {
			filter = 0
		}
	}
	output = output.Through(filter)
	for _, e := range in.effects[from:] {
		if e.Kind == action.Write {
			flow.ToFile(e.Path).Take(output)
		}
	}
	if !c.Is(program.InPlace) && !c.Has("--output") && c.Program != "sponge" || c.DryRun {
		in.sink.Take(output)
	}
}

// picksSettings reports whether a search of dotenv files, as they are on the
// disk, shows only plain settings, as `grep ^PORT= .env` does.
func (in *interpreter) picksSettings(c *call, read []action.Effect) bool {
	read = slices.Concat(in.piped, read)
	if !slices.ContainsFunc(read, func(e action.Effect) bool { return secret.IsDotenv(e.Path) }) ||
		in.input != nil && len(in.piped) != 2 || !flow.SeeksSettings(c.Invocation) {
		return false
	}
	found := c.matcher()
	for _, e := range read {
		if e.Kind == action.Run && e.Command.Program == "cat" && len(e.Command.Flags) == 0 && len(e.Command.Operands) == 1 {
			continue
		}
		_, rewritten := in.written[e.Path]
		if e.Kind != action.Read || e.Tree != nil || rewritten || in.busy || !in.spend(int(in.Disk.Size(e.Path)/bytesPerStep)) {
			return false
		}
		text, ok := in.Disk.Text(e.Path)
		if !ok && (in.Disk.Exists(e.Path) || e.Unresolved()) || secret.Parse(e.Path, text).ShowsMoreThanSettings(text, found) {
			return false
		}
	}
	return true
}

func (in *interpreter) printsEnvironment(c *call, output *flow.Data, from int) {
	names := c.Positional()
	if c.Program == "env" {
		// Words such as $(cat .env) set variables too.
		rest := slices.DeleteFunc(slices.Clone(c.Rest), func(word string) bool { return strings.Contains(word, "=") || word == action.Unknown })
		if c.Has("-i", "-S") || len(rest) > 0 && (c.Rest[0] != action.Unknown || rest[0] != "env" && rest[0] != "printenv") {
			return
		}
		names = rest[min(1, len(rest)):]
	}
	in.load(in.contentSince(from))
	if len(names) == 0 {
		output.Add(flow.Variable(action.AllVariables, in.environment))
	}
	for _, name := range names {
		output.Add(in.valueOf(name, c.scope))
	}
}

// loadsKeys follows the files that a program is given to log in or to serve TLS
// with, as in --key-file=key.json. It uses them as it would its environment.
func (in *interpreter) loadsKeys(c *call, from int) {
	if len(in.effects) == from {
		return
	}
	keys := map[string]bool{}
	for i, word := range c.words {
		flag, name, attached := strings.Cut(word, "=")
		if !attached && i+1 < len(c.words) {
			name = c.words[i+1]
		}
		if strings.HasPrefix(flag, "--") && namesKey(flag) {
			keys[in.abs(c.scope, name)] = true
		}
	}
	for _, name := range c.All(program.Read, program.Data) {
		delete(keys, in.abs(c.scope, name))
	}
	for i := from; i < len(in.effects); i++ {
		if e := &in.effects[i]; e.Kind == action.Read && e.Flow == nil && keys[e.Path] {
			e.Flow = &action.Flow{}
		}
	}
}

func namesKey(flag string) bool {
	words := match.NameWords(flag)
	return !slices.Contains(words, "from") && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"key", "keyfile", "keystore", "cert", "certfile", "cacert", "credential", "credentials", "kubeconfig", "identity", "config", "userconfig", "password", "token", "var", "env"}, word)
	})
}

// handsOver follows data into a program of which little is known.
func (in *interpreter) handsOver(c *call, output *flow.Data) {
	if in.input == nil && in.given == nil {
		return
	}
	switch flow.Send(in.input); {
	case in.logsIn(c):
	case publishesWords(c):
		flow.Send(in.given)
	default:
		// A variable in an argument serves as it would from the environment. A file's whole text does not.
		flow.Send(in.given.Through(flow.Glimpse))
	}
	// Code on the command line is there to print what it makes of its input.
	if len(c.All(program.Code)) > 0 || slices.Contains(c.Rest, "json.tool") {
		output.Add(in.input.Through(flow.OfCode(strings.Join(c.All(program.Code), "\n"))))
	}
	// These print the headers that they send.
	if c.Program == "curl" && c.Has("-v", "--verbose", "--trace", "--trace-ascii") || c.Program == "wget" && c.Has("-d", "--debug") ||
		(c.Program == "http" || c.Program == "https" || c.Program == "xh") && c.Has("-v", "--verbose", "--offline") {
		output.Add(in.given)
		flow.Sink{}.Take(output)
	}
}

// logsIn reports whether a value in the words serves as it would from the
// environment: for a database client, or a server on this machine.
func (in *interpreter) logsIn(c *call) bool {
	if urls := c.All(program.URL); c.Reader == "network" {
		return len(urls) > 0 && !slices.ContainsFunc(urls, func(url string) bool { return Host(url) != "localhost" && Host(url) != "127.0.0.1" })
	}
	return slices.Contains([]string{"psql", "pg_dump", "pg_isready", "mysql", "mariadb", "mysqldump", "redis-cli", "mongosh", "sqlite3"}, c.Program)
}

// publishesWords reports whether a program hands what is unknown in its words to
// other people, and not just to a server that it logs in to.
func publishesWords(c *call) bool {
	if c.Program != "curl" {
		return c.Reader == "network" || slices.Contains([]string{"gh", "glab", "git", "mail", "sendmail", "http", "https", "xh", "dig", "nslookup", "ping"}, c.Program)
	}
	return slices.ContainsFunc(c.Args, func(arg program.Arg) bool {
		header, _, _ := strings.Cut(strings.ToLower(arg.Text), ":")
		login := slices.Contains([]string{"-u", "--user", "--oauth2-bearer"}, arg.Flag) || (arg.Flag == "-H" || arg.Flag == "--header") &&
			(strings.Contains(header, "auth") || strings.Contains(header, "key") || strings.Contains(header, "token"))
		return !login && strings.Contains(strings.TrimPrefix(arg.Text, action.Unknown+"/"), action.Unknown)
	})
}

// printsVariables follows the variables that inline code prints.
func (in *interpreter) printsVariables(names []string, s scope) {
	for _, name := range names {
		if name == action.AllVariables {
			in.printing.Add(flow.Variable(name, in.environment))
		} else {
			in.printing.Add(in.valueOf(name, s))
		}
	}
}

// readsInto gives the variables of "read" the data of the input. With IFS set
// to "=", the first of several gets only a name.
func (in *interpreter) readsInto(after, before scope) scope {
	for b := after.vars; b != before.vars; b = b.next {
		if b.data = in.input; b.next == before.vars && b != after.vars && before.assigned("IFS") == "=" {
			b.data = in.input.Through(flow.Names)
		}
	}
	return after
}
