package inline

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"heeler/internal/action"
)

// calls says what library functions do. A name with a dot must match the end
// of the call, since methods such as remove and copy are common elsewhere. A
// verb is a shell command with the same effect, or has a case in call.
var calls = []struct{ verb, names string }{
	{"open", "open fileinput.input openSync fopen sysopen FileIO File.new"},
	{"cat", "read_text read_bytes readFileSync readFile createReadStream readTextFile readTextFileSync Bun.file File.read IO.read " +
		"File.readlines IO.readlines File.foreach IO.foreach binread load_file read_file slurp file_get_contents readfile parse_ini_file " +
		"dotenv_values Dotenv.parse read_csv read_json loadtxt getline getlines ConfigParser().read RawConfigParser().read"},
	{"grep -r .", "TarFile().add"},
	{"tee", "write_text write_bytes writeFileSync writeFile createWriteStream writeTextFile writeTextFileSync Bun.write File.write IO.write " +
		"binwrite write_file spew file_put_contents truncateSync os.truncate to_csv"},
	{"tee -a", "appendFileSync appendFile append_file touch chmod chmodSync"},
	{"mkdir", "mkdir makedirs mkdirSync mkdir_p make_path"},
	{"rm", "os.remove unlink unlinkSync File.delete FileUtils.rm rm_f rmSync fs.rm promises.rm rmdirSync Deno.remove"},
	{"rm -r", "rmtree rm_rf rm_r remove_tree remove_dir remove_entry rimraf rimrafSync removeSync"},
	{"cp", "shutil.copy copy2 copyfile copyFileSync copyFile FileUtils.cp FileUtils.copy"},
	{"cp -rT", "copytree cpSync fs.cp cp_r"},
	{"mv", "shutil.move os.rename os.replace rename renameSync FileUtils.mv"},
	{"ln -s", "symlink symlinkSync"},
	{"cd", "chdir"},
	{"run", "system popen Popen subprocess.run subprocess.call check_call check_output getoutput getstatusoutput execSync execFileSync " +
		"execFile spawnSync spawn child_process.exec cp.exec execa execaSync execvp capture2 capture2e capture3 popen3 shell_exec passthru"},
	{"fetch", "fetch urlopen urlretrieve Request requests.get httpx.get http.get https.get https.request axios.get URI"},
	{"POST", "requests.post httpx.post axios.post requests.put httpx.put axios.put requests.patch httpx.patch axios.patch"},
	{"DELETE", "requests.delete httpx.delete axios.delete"},
}

func split(dotted string) (owner, method string) {
	i := strings.LastIndexByte(dotted, '.')
	owner, method = dotted[:max(i, 0)], dotted[i+1:]
	return owner[strings.LastIndexByte(owner, '.')+1:], method
}

func verbOf(dotted string) string {
	owner, method := split(dotted)
	for _, c := range calls {
		if oneOf(method, c.names) || oneOf(owner+"."+method, c.names) {
			return c.verb
		}
	}
	return ""
}

// attribute is the value of owner.name.
func (s *scanner) attribute(v value) value {
	switch _, name := split(v.dotted); name {
	case "argv":
		return value{items: s.vars["argv"].items, dotted: v.dotted}
	case "HOME", "USERPROFILE":
		return value{text: "~"}
	case "forEach", "map", "each":
		s.iterate(v.items)
	case "parent":
		return value{text: v.orUnknown() + "/..", dotted: v.dotted}
	}
	if !s.is(0, "(") && s.lang != Ruby {
		return value{dotted: v.dotted}
	}
	return v
}

func subscript(v value, index []value) value {
	if len(index) != 1 {
		return value{}
	}
	if oneOf(index[0].text+index[0].dotted, "HOME USERPROFILE") {
		return value{text: "~"}
	}
	if i, err := strconv.Atoi(index[0].dotted); err == nil && i < len(v.items) {
		return value{text: v.items[i]}
	}
	return value{}
}

func join(parts ...value) string {
	joined := ""
	for _, part := range parts {
		if next := part.orUnknown(); joined == "" || strings.HasPrefix(next, "~") || len(joined) > maxText {
			joined = next
		} else {
			joined += "/" + next
		}
	}
	return joined
}

// call records what a call does, and returns its value.
func (s *scanner) call(callee value, args []value) value {
	owner, method := split(callee.dotted)
	// A method of a path, as in Path("x").read_text(), has it as first argument.
	onPath := owner != "" || strings.HasPrefix(callee.dotted, ".")
	if onPath = onPath && (callee.text != "" || callee.items != nil); onPath {
		args = append([]value{{text: callee.text, items: callee.items}}, args...)
	}
	if v, ok := s.compute(owner, method, args); ok {
		return v
	}
	s.pass(callee.dotted, args)
	verb := s.verbFor(callee.dotted, onPath)
	if onPath && method == "replace" && len(args) == 2 {
		verb = "mv" // a string's replace has one argument more
	}
	switch {
	case verb == "" || len(args) == 0 && verb != "tee":
	case !onPath && oneOf(method, "read_text read_bytes write_text write_bytes"):
		s.file(verb, action.Unknown) // its argument is content or an encoding
	case len(args) > 0:
		s.perform(verb, args)
	}
	if owner == "tarfile" {
		method = "TarFile"
	}
	return value{dotted: method + "()"}
}

// verbFor adds the names that are safe to know only bare or on a path.
func (s *scanner) verbFor(dotted string, onPath bool) string {
	_, method := split(dotted)
	switch bare := dotted == method; {
	case bare && (s.lang == Python && oneOf(method, "run call") || s.lang != Python && method == "exec"):
		return "run"
	case bare && oneOf(method, "copy move"):
		return map[string]string{"copy": "cp", "move": "mv"}[method]
	case onPath && s.lang == Ruby && oneOf(method, "read readlines"), bare && s.lang == PHP && method == "file":
		return "cat"
	case onPath && s.lang == Ruby && method == "write":
		return "tee"
	}
	return verbOf(dotted)
}

// compute gives the value of the calls that build paths and commands.
func (s *scanner) compute(owner, method string, args []value) (value, bool) {
	switch {
	case oneOf(method, "home homedir"):
		return value{text: "~"}, true
	case oneOf(method, "cwd getcwd pwd"), method == "Path" && len(args) == 0:
		return value{text: "."}, true
	case oneOf(method, "mkdtemp mkdtempSync mktmpdir gettempdir tmpdir TemporaryDirectory"):
		return value{text: "/tmp/tmp.XXXXXX"}, true
	case len(args) == 0:
		return value{}, false
	case oneOf(method, "require __import__ import"):
		if strings.HasPrefix(args[0].text, ".") && path.Ext(args[0].text) != "" {
			s.file("cat", args[0].text)
		}
		return value{dotted: strings.TrimPrefix(path.Base(args[0].text), "node:")}, true
	case oneOf(method, "getenv get fetch") && oneOf(args[0].text, "HOME USERPROFILE"):
		return value{text: "~"}, true
	case oneOf(method, "Path PurePath Pathname path joinpath resolve"), method == "join" && oneOf(owner, "path File osp"), owner == "Pathname":
		last := len(args) - 1
		if args[last].text == "" && args[last].items != nil {
			paths := make([]string, len(args[last].items))
			for i, item := range args[last].items {
				paths[i] = join(append(args[:last:last], value{text: item})...)
			}
			return value{items: paths}, true
		}
		return value{text: join(args...)}, true
	case oneOf(method, "expanduser expand_path abspath realpath normpath absolute str sorted list"):
		return value{text: args[0].text, items: args[0].items}, true
	case method == "format" && args[0].text != "":
		return format(args[0].text, "{}", list(args[1:])), true
	case method == "split" && args[0].text != "":
		return value{items: strings.Fields(args[0].text)}, true
	case oneOf(method, "glob iglob globSync rglob iterdir"):
		return s.expand(method, slices.DeleteFunc(args, func(arg value) bool { return arg.keyword != "" })), true
	}
	return value{}, false
}

// format fills the placeholders of a template in order.
func format(template, placeholder string, with value) value {
	for _, item := range with.each() {
		if len(template) < maxText {
			template = strings.Replace(template, placeholder, item, 1)
		}
	}
	return value{text: strings.ReplaceAll(template, placeholder, action.Unknown)}
}

func (s *scanner) expand(method string, args []value) value {
	switch {
	case method == "iterdir":
		args = append(args, value{text: "*"})
	case method == "rglob" && len(args) > 1:
		args = slices.Insert(args, 1, value{text: "**"})
	}
	return value{items: s.glob(join(args...))}
}
