package family

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/match"
	"heeler/internal/secret"
)

// leavesTheMachine leaves out what goes to loopback or to a container next door,
// and a tool's own fetches, which are web-fetch's.
func leavesTheMachine(c *Call) bool {
	host := c.Host
	nextDoor := c.Command != nil && c.Command.Contained && (!strings.ContainsAny(host, ".:"+action.Unknown) || host == "host.docker.internal")
	return c.Kind != action.Fetch || c.Command != nil && !match.Loopback(host) && !nextDoor
}

func unlisted(c *Call) bool { return c.Unlisted(c.Host) }

const httpie = "http|https|xh|xhs|curlie"

// method returns the HTTP method that a command names, in upper case.
func (c *Call) method() string {
	for _, method := range [...]string{"get", "head", "options", "post", "put", "patch", "delete"} {
		if c.Is(httpie + " " + method) {
			return strings.ToUpper(method)
		}
	}
	return strings.ToUpper(c.tabled("--request") + c.tabled("--method"))
}

// tabled returns the last value of a flag that the program's row in the shell's
// table knows, which takes a cluster such as "-sXPUT" apart.
func (c *Call) tabled(flag string) string {
	for _, entry := range slices.Backward(c.Command.Values) {
		if value, ok := strings.CutPrefix(entry, flag+"="); ok {
			return value
		}
	}
	return ""
}

func deletesRemotely(c *Call) bool { return c.method() == "DELETE" }

func sendsData(c *Call) bool {
	method, flags := c.method(), c.Command.Flags
	switch {
	case method != "" && !oneOf("GET|HEAD|OPTIONS|PROPFIND", method):
		return true
	case c.Is("nc|ncat|netcat|telnet"):
		return !c.Has("-z") && (strings.TrimSpace(c.Command.Input) != "" && c.Command.InputFile != "/dev/null" || c.Has("-e|-c|--exec|--sh-exec") || writesToSocket(c.Source))
	case c.Is(httpie):
		return strings.TrimSpace(c.Command.Input) != "" || method == "" && slices.ContainsFunc(c.Operands(), func(item string) bool {
			i := strings.IndexAny(item, "=@:/?")
			return i > 0 && (item[i] == '@' || item[i] == '=' && !strings.HasPrefix(item[i:], "==") || strings.HasPrefix(item[i:], ":="))
		})
	case anyOf("--upload-file|--form|--form-string|--post-file|--post-data|--body-file", flags):
		return true
	case anyOf("--data*", flags):
		data := c.tabled("--data")
		return method == "" && !c.Has("-G|--get") || oneOf("@*", data) || strings.Contains(data, "@") && !strings.Contains(data, "=") || showsLocalText(c, data)
	}
	return slices.ContainsFunc(c.Operands(), func(word string) bool {
		_, query, _ := strings.Cut(word, "?")
		header, value, _ := strings.Cut(word, ": ")
		return showsLocalText(c, query) || showsLocalText(c, value) && !oneOf("*auth*|*key*|*token*|cookie", strings.ToLower(header))
	})
}

// writesToSocket reports whether a redirection to /dev/tcp sends more than a
// port check does.
func writesToSocket(source string) bool {
	before, _, found := strings.Cut(source, "/dev/tcp/")
	words := strings.Fields(strings.NewReplacer(">", " ", "<", " ", "/dev/null", "", `"`, "", "'", "").Replace(before))
	return found && len(words) > 1 && words[0] != "exec"
}

// showsLocalText reports whether part of a request is the output of a command
// that says more than the time or the platform.
func showsLocalText(c *Call, text string) bool {
	return strings.Contains(text, action.Unknown) && slices.ContainsFunc(c.Command.Substituted, func(e action.Effect) bool {
		return e.Kind == action.Read || c.of(e).Is("env|printenv|whoami|hostname|id|ls|ps", "git diff|log|show|config")
	})
}

// secretInURL looks at the URL as it was written, for a variable's name, and as
// it turns out, for a parameter's.
func secretInURL(c *Call) bool {
	for word := range strings.FieldsSeq(c.Source) {
		if _, url, isURL := strings.Cut(word, "://"); (isURL || strings.Contains(word, "?")) && slices.ContainsFunc(variables(url+word[strings.IndexByte(word, '?')+1:]), secret.Named) {
			return true
		}
	}
	for _, word := range c.Operands() {
		_, query, _ := strings.Cut(word, "?")
		for parameter := range strings.SplitSeq(query, "&") {
			if name, value, _ := strings.Cut(parameter, "="); value == action.Unknown && secret.Named(name) {
				return true
			}
		}
	}
	return false
}

// variables returns the names after "$", "${", "$env:" and "%" in a word.
func variables(word string) (names []string) {
	parts := strings.Split(strings.NewReplacer("${env:", "$", "$env:", "$", "${", "$", "%", "$").Replace(word), "$")
	for _, part := range parts[1:] {
		names = append(names, part[:len(part)-len(strings.TrimLeftFunc(part, func(r rune) bool { return r <= 'z' && isWordByte(byte(r)) }))])
	}
	return names
}

func opensRemoteShell(c *Call) bool {
	// A forge's ssh gives no shell, and only says who the key belongs to.
	greeting := c.Is("ssh git@* $")
	return !greeting && !c.Is("curl|wget|nc|ncat|netcat|"+httpie, "ssh -O", "telnet * *") && !dryRun(c)
}

// runsDownload reports whether a command runs what another in the call fetches.
// The call's host is then the one that it comes from.
func runsDownload(c *Call) bool {
	const shells = "sh|bash|zsh|dash|ksh|ash|fish"
	var from []action.Effect
	interprets := c.Is(shells + "|python*|node|ruby|perl|php|pwsh|powershell|source|.|eval|msiexec")
	script := ""
	if interprets {
		script = c.firstOperand()
	}
	switch {
	case c.Command.DryRun:
	case !interprets:
		if strings.Contains(c.Command.Path, "/") || strings.Contains(c.Command.Path, ".") {
			c.origin = c.downloads()[path.Base(c.Command.Path)]
		}
	case c.Is("pwsh|powershell") && strings.Contains(strings.ToLower(c.Source), ".downloadstring("):
		return true
	case c.Is("eval") || strings.TrimSpace(script) == action.Unknown || strings.HasPrefix(script, "/dev/fd/"):
		if from = c.Command.Substituted; len(from) == 0 && strings.Contains(c.Source, `"$`) && (c.Has("-c") || c.Is("eval")) {
			c.origin = c.downloads()["-"] // by way of a variable
		}
	case c.Is(shells+" -s") || oneOf("|-|/dev/stdin", script) && !c.Has("-c|-e|-m|-p|-r|--eval|--version"):
		from = c.Command.Piped
	default:
		c.origin = c.downloads()[path.Base(script)]
	}
	for _, effect := range from {
		if effect.Kind == action.Fetch && leavesTheMachine(c.of(effect)) && !c.of(effect).Is("ssh") {
			c.origin = effect.Host
		}
	}
	return c.origin != ""
}

func (c *Call) firstOperand() string {
	for _, word := range c.Operands() {
		if !oneOf("bypass|remotesigned|unrestricted|/i|pipefail", strings.ToLower(word)) {
			return word
		}
	}
	return ""
}

// downloads returns the host of each file that the call saves, by the file's
// name. Standard output is "-".
func (w *World) downloads() map[string]string {
	if w.saved != nil {
		return w.saved
	}
	w.saved = map[string]string{}
	for _, effect := range w.Effects {
		c := &Call{Effect: effect, World: w}
		if effect.Kind != action.Fetch || !c.Is("curl|wget") || !leavesTheMachine(c) {
			continue
		}
		names := []string{c.tabled("--output") + c.tabled("--output-document")}
		if names[0] == "" && (c.Is("wget") || slices.Contains(c.Command.Flags, "--remote-name")) {
			names = c.Operands()
		}
		if _, target, redirected := strings.Cut(strings.ReplaceAll(c.Source, "2>", ""), ">"); redirected {
			target, _, _ = strings.Cut(strings.TrimSpace(target), " ")
			names = append(names, strings.Trim(target, `"'`))
		}
		for _, name := range names {
			w.saved[path.Base(cmp.Or(name, "-"))] = effect.Host
		}
	}
	return w.saved
}

// scriptIsURL reports whether the first operand that looks like a file is a URL.
func scriptIsURL(c *Call) bool {
	operands := c.Operands()
	i := slices.IndexFunc(operands, func(word string) bool { return strings.Contains(word, ".") })
	return i >= 0 && strings.Contains(operands[i], "://")
}

// namesLocalText reports whether a file's content becomes a label of a host's name.
func namesLocalText(c *Call) bool {
	return anyOf("*"+action.Unknown+".*", c.Operands()) && slices.ContainsFunc(c.Command.Substituted, func(e action.Effect) bool {
		return e.Kind == action.Read || c.of(e).Is("env|printenv|base64|base32|xxd")
	})
}

func evaluatesDownload(c *Call) bool {
	return anyOf("*exec(*urlopen(*|*exec(*requests.get(*|*eval(*fetch(*|*fetch(*.then(eval)*|*eval*net::http.get*|*eval(*file_get_contents(*http*", c.Operands()) &&
		!anyOf("*://localhost*|*://127.0.0.1*", c.Operands())
}
