package windows

import (
	"regexp"
	"slices"
	"strings"
)

// parameters are a cmdlet's arguments by their full names in lower case.
type parameters map[string][]word

const (
	switches = "recurse force raw append noclobber whatif confirm nonewline passthru file directory hidden simplematch casesensitive " +
		"list quiet wait notmatch allmatches verbose usebasicparsing unique descending nonewwindow resolve update asbytestream parent leaf"
	valued = "path literalpath destination destinationpath filepath value filter include exclude pattern itemtype name newname " +
		"uri outfile infile argumentlist verb command childpath target depth"
)

// bind names the arguments. PowerShell takes any start of a name for the name.
func bind(args []word, positions ...string) parameters {
	p := parameters{}
	var unnamed [][]word
	for len(args) > 0 {
		if short, value, attached := args[0].parameter(); short != "" {
			name, isSwitch := fullName(short)
			switch args = args[1:]; {
			case attached && value.keyword() == "false":
			case attached || isSwitch || len(args) == 0 || strings.HasPrefix(args[0].keyword(), "-"):
				for p[name] = []word{value}; len(args) > 0 && args[0].listed; args = args[1:] {
					p[name] = append(p[name], args[0])
				}
			default:
				p[name], args = nextValue(args)
			}
			continue
		}
		var value []word
		value, args = nextValue(args)
		unnamed = append(unnamed, value)
	}
	for _, name := range positions {
		if len(unnamed) > 0 && !p.has(name) {
			p[name], unnamed = unnamed[0], unnamed[1:]
		}
	}
	for _, value := range unnamed {
		p[""] = append(p[""], value...)
	}
	return p
}

// parameter returns the name in a word such as -Force or -Path:"$HOME", and what follows the colon.
func (w word) parameter() (name string, value word, attached bool) {
	if len(w.parts) == 0 || w.parts[0].expands || !strings.HasPrefix(w.parts[0].text, "-") {
		return "", word{}, false
	}
	name, rest, attached := strings.Cut(w.parts[0].text[1:], ":")
	if !attached && w.keyword() == "" {
		return "", word{}, false
	}
	value = word{parts: append([]part{{text: rest}}, w.parts[1:]...), quoted: w.quoted}
	return strings.ToLower(name), value, attached
}

func fullName(short string) (name string, isSwitch bool) {
	switch short {
	case "rf", "fr":
		return "recurse", true
	case "literalpath", "lp", "filepath", "pspath":
		return "path", false
	case "type":
		return "itemtype", false
	}
	for i, names := range [...]string{valued, switches, valued} {
		for name := range strings.SplitSeq(names, " ") {
			if name == short || i > 0 && strings.HasPrefix(name, short) && (short != "pa" && short != "p" || i == 2) {
				return name, i == 1
			}
		}
	}
	return short, false
}

func nextValue(args []word) (value, rest []word) {
	n := 1
	for n < len(args) && args[n].listed {
		n++
	}
	return args[:n], args[n:]
}

func (p parameters) has(name string) bool { return p[name] != nil }

func (p parameters) paths(name string) string { return render(p[name], word.path) }

func (p parameters) flag(name, flag string) string {
	if p.has(name) {
		return " " + flag
	}
	return ""
}

// others evaluates the arguments whose value does not matter, before a command.
func (p parameters) others(command string) string {
	if rest := slices.Concat(p["value"], p["body"]); len(rest) > 0 {
		return braces(`printf '%s\n'` + render(rest, word.text) + " | " + command)
	}
	return command
}

// on applies a command to the paths, or to those that are piped in.
func (pipe *pipeline) on(p parameters, command, after string) string {
	switch {
	case p.has("whatif"):
		return ":"
	case !p.has("path") && pipe.piped:
		return "xargs -I{} " + command + " -- {}" + after
	case p.has("filter") || p.has("include") || p.has("exclude"):
		return listing(p) + " | xargs -I{} " + command + " -- {}" + after
	}
	return command + " --" + p.paths("path") + p.paths("") + after
}

const verbs = "Add Clear Copy Get Invoke Move New Out Remove Rename Select Set Start Write"

// StartsWithCmdlet reports whether text begins with a name such as Get-Content.
func StartsWithCmdlet(script string) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(script), " ")
	verb, _, paired := strings.Cut(name, "-")
	return paired && slices.Contains(strings.Fields(verbs), verb)
}

// cmdlet translates a cmdlet or its alias, and returns "" for anything else.
func (pipe *pipeline) cmdlet(name string, args []word) string {
	for _, translate := range [...]func(string, []word) string{pipe.variableCmdlet, pipe.fileCmdlet, pipe.streamCmdlet, otherCmdlet} {
		if posix := translate(name, args); posix != "" {
			return posix
		}
	}
	return ""
}

func (pipe *pipeline) fileCmdlet(name string, args []word) string {
	p := bind(args, "path", "destination")
	switch {
	case oneOf(name, "get-content gc cat type import-csv import-clixml format-hex"):
		pipe.files = false
		return pipe.on(bind(args, "path"), "cat", "")
	case name == "get-filehash":
		pipe.files = false
		return pipe.on(bind(args, "path"), "sha256sum", "")
	case oneOf(name, "set-content out-file add-content ac clear-content clc tee-object tee export-csv") && !p.has("whatif"):
		p = bind(args, "path", "value")
		keeps := p.flag("append", "-a") + p.flag("noclobber", "-a")
		if oneOf(name, "add-content ac") {
			keeps = " -a"
		}
		return p.others("tee" + keeps + " --" + p.paths("path"))
	case oneOf(name, "remove-item ri rm del erase rd rmdir"):
		return pipe.on(bind(args, "path"), "rm"+p.flag("recurse", "-r"), "")
	case oneOf(name, "copy-item cpi cp copy"):
		return pipe.on(p, "cp"+p.flag("recurse", "-r"), destination(p))
	case oneOf(name, "move-item mi mv move"):
		return pipe.on(p, "mv", destination(p))
	case oneOf(name, "rename-item rni ren"):
		p = bind(args, "path", "newname")
		return pipe.on(p, "mv", ` "$(dirname`+p.paths("path")+`)"/`+strings.TrimSpace(p.paths("newname")))
	case oneOf(name, "mkdir md"):
		return "mkdir --" + p.paths("path")
	case oneOf(name, "new-item ni"):
		return newItem(p)
	case name == "compress-archive":
		p = bind(args, "path", "destinationpath")
		return pipe.on(p, "tar -cf"+p.paths("destinationpath"), "")
	case name == "expand-archive":
		p = bind(args, "path", "destinationpath")
		return "tar -xf" + p.paths("path") + p.flag("destinationpath", "-C") + p.paths("destinationpath")
	}
	return ""
}

func destination(p parameters) string {
	if p.has("destination") {
		return p.paths("destination")
	}
	return " ."
}

func newItem(p parameters) string {
	path := p.paths("path")
	if p.has("name") {
		path = " " + strings.TrimPrefix(strings.TrimSpace(path)+"/", "/") + strings.TrimSpace(p.paths("name"))
	}
	switch kind := strings.ToLower(p.paths("itemtype")); {
	case strings.HasPrefix(kind, " 'd"):
		return "mkdir --" + path
	case strings.Contains(kind, "link") || strings.Contains(kind, "junction"):
		return "ln -s --" + p.paths("target") + p.paths("value") + path
	case p.has("force"):
		return p.others("tee --" + path)
	}
	return p.others("tee -a --" + path)
}

// joined prints the parts of a path as one.
func joined(parts []word) string {
	texts := make([]string, len(parts))
	for i, w := range parts {
		texts[i] = w.path()
	}
	return "echo " + strings.Join(texts, "/")
}

// newObject translates the making of a reader or a writer of a file.
func newObject(args []word) string {
	p := bind(args, "typename", "argumentlist")
	values := p["argumentlist"]
	if len(values) == 1 && len(values[0].items) > 0 {
		values = values[0].items
	}
	return stream(strings.ToLower(render(p["typename"], word.literal)), values)
}

// listing translates Get-ChildItem.
func listing(p parameters) string {
	tops, names := "", slices.Concat(p["filter"], p["include"])
	for _, top := range p["path"] {
		// With -Recurse, a wildcard in the last part applies at every depth.
		text := strings.ReplaceAll(top.literal(), `\`, "/")
		if i := strings.LastIndexByte(text, '/') + 1; p.has("recurse") && len(top.parts) == 1 && strings.Contains(text[i:], "*") {
			if top = (word{parts: []part{{text: text[:i] + "."}}}); text[i:] != "*" {
				names = append(names, word{parts: []part{{text: text[i:]}}})
			}
		}
		tops += " " + top.path()
	}
	posix := "find" + tops
	if !p.has("recurse") && !p.has("depth") {
		posix += " -maxdepth 1"
	}
	posix += ` \( -type f -o -path '*/*' \)` + p.flag("file", "-type f") + p.flag("directory", "-type d")
	if len(names) > 0 {
		posix += ` \( -false` + render(names, func(w word) string { return "-o -iname " + w.text() }) + ` \)`
	}
	return posix + render(p["exclude"], func(w word) string { return "! -iname " + w.text() })
}

func (pipe *pipeline) streamCmdlet(name string, args []word) string {
	switch {
	case oneOf(name, "get-childitem gci ls dir get-item gi"):
		p := bind(args, "path", "filter")
		if pipe.files = true; oneOf(name, "get-item gi") {
			return `printf '%s\n'` + p.paths("path")
		}
		return listing(p)
	case oneOf(name, "select-string sls"):
		p := bind(args, "pattern", "path")
		grep := "grep -iE" + p.flag("notmatch", "-v") + p.flag("quiet", "-q") + render(p["pattern"], func(w word) string { return "-e " + w.text() })
		if !p.has("path") && !pipe.files {
			return grep
		}
		pipe.files = false
		return pipe.on(p, grep, "")
	case oneOf(name, "foreach-object foreach %") && len(args) > 0 && args[len(args)-1].block:
		if printsName(args[len(args)-1]) {
			return namesOnly
		}
		return "while read _; do " + blocks(args) + "; done"
	case oneOf(name, "where-object where ?") && pipe.piped:
		return filter(args)
	case oneOf(name, "select-object select sort-object sort out-string out-host format-table ft format-list fl format-wide convertto-json convertfrom-json convertto-csv convertfrom-stringdata"):
		return "cat"
	case oneOf(name, "measure-object measure"):
		return "wc"
	}
	return ""
}

// filter translates a Where-Object that compares a name with one string.
func filter(args []word) string {
	if len(args) == 1 && args[0].block {
		args = args[0].items
	}
	if len(args) != 3 {
		return "cat"
	}
	operator, negated := strings.CutPrefix(args[1].keyword(), "-not")
	pattern, flags := args[2].literal(), "-iE"
	if negated || operator == "-ne" {
		flags += "v"
	}
	switch strings.TrimPrefix(operator, "-") {
	case "match":
	case "like", "eq", "ne":
		if pattern = strings.ReplaceAll(regexp.QuoteMeta(strings.ReplaceAll(pattern, `\`, "/")), `\*`, ".*") + "$"; !strings.HasPrefix(pattern, `\.`) {
			pattern = "(^|/)" + pattern
		}
	default:
		return "cat"
	}
	return "grep " + flags + " -e " + word{parts: []part{{text: pattern}}}.text()
}

func otherCmdlet(name string, args []word) string {
	p := bind(args, "path", "childpath")
	switch {
	case oneOf(name, "set-location sl cd chdir"):
		return "cd" + p.paths("path")
	case oneOf(name, "push-location pushd"):
		return "pushd" + p.paths("path")
	case oneOf(name, "pop-location popd"):
		return "popd"
	case oneOf(name, "get-location gl pwd"):
		return "pwd"
	case name == "test-path":
		return "test -e" + p.paths("path")
	case name == "join-path":
		return joined(slices.Concat(p["path"], p["childpath"], p[""]))
	case name == "new-object" && len(args) > 1:
		return newObject(args)
	case oneOf(name, "resolve-path convert-path"):
		return "echo" + p.paths("path")
	case oneOf(name, "write-output write echo write-host write-error write-warning throw"):
		return "echo" + render(args, word.text)
	case oneOf(name, "get-command gcm get-acl get-itemproperty split-path get-help"):
		return "stat" + render(args, word.text)
	case oneOf(name, "invoke-webrequest iwr invoke-restmethod irm"):
		p = bind(args, "uri")
		return p.others("curl" + p.flag("method", "-X") + render(p["method"], word.text) + p.flag("outfile", "-o") + p.paths("outfile") + p.flag("infile", "-T") + p.paths("infile") + render(p["uri"], word.text))
	case oneOf(name, "invoke-command icm") && slices.ContainsFunc(args, func(w word) bool { return w.block }):
		// The block is read as if it ran here, and the rest names the other machine.
		return braces(blocks(args) + "; invoke-command" + render(slices.DeleteFunc(slices.Clone(args), func(w word) bool { return w.block }), word.text))
	case oneOf(name, "invoke-expression iex"):
		return "pwsh" + p.flag("path", "-Command") + p.flag("command", "-Command") + render(append(p["path"], p["command"]...), word.text)
	case oneOf(name, "start-process saps start"):
		p = bind(args, "path", "argumentlist")
		command := "eval" + p.paths("path") + render(p["argumentlist"], word.text)
		if strings.EqualFold(p.paths("verb"), " 'runas'") {
			return braces("runas; " + command)
		}
		return command
	}
	return ""
}
