package forecast

import (
	"slices"
	"strconv"
	"strings"

	"heeler/internal/action"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/match"
)

// step is one command, with its subcommand set apart.
type step struct {
	*action.Command
	sub  string
	args []string
	// touched holds the writes and deletions that came before it.
	touched []action.Effect
}

func newStep(c *action.Command, touched []action.Effect) step {
	s := step{Command: c, touched: touched}
	for i, operand := range c.Operands {
		if i == 0 {
			s.sub = operand.Text
		} else {
			s.args = append(s.args, operand.Text)
		}
	}
	return s
}

func (s step) is(sub string, actions ...string) bool {
	return s.sub == sub && slices.Contains(actions, s.arg(0))
}

func (s step) arg(i int) string {
	if i < len(s.args) {
		return s.args[i]
	}
	return ""
}

func (s step) has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return slices.Contains(s.Flags, flag) })
}

func (s step) values(flag string) (values []string) {
	for _, entry := range s.Values {
		if value, ok := strings.CutPrefix(entry, flag+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

// value returns the last one of the first of the flags that is given.
func (s step) value(flags ...string) string {
	for _, flag := range flags {
		if values := s.values(flag); len(values) > 0 {
			return values[len(values)-1]
		}
	}
	return ""
}

func (s step) variable(name string) string {
	if s.Var == nil {
		return ""
	}
	return s.Var(name)
}

// settings returns the configuration that holds for this command alone.
func (s step) settings() git.Config {
	config := git.Config{}
	for i := 0; s.variable("GIT_CONFIG_KEY_"+strconv.Itoa(i)) != ""; i++ {
		config.Add(s.variable("GIT_CONFIG_KEY_"+strconv.Itoa(i)), s.variable("GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
	}
	for _, entry := range s.values("--config-env") {
		key, _, _ := strings.Cut(entry, "=")
		config.Add(key, action.Unknown)
	}
	for _, entry := range s.values("-c") {
		key, value, valued := strings.Cut(entry, "=")
		if !valued {
			value = "true"
		}
		config.Add(key, value)
	}
	return config
}

// parted returns the operands before "--" and after it. Without one, the first
// is a revision unless there is a file of that name.
func (s step) parted(disk *fsys.View) (revisions, paths []string) {
	at := min(1, len(s.args))
	if dashes := slices.Index(s.Words, "--"); dashes >= 0 {
		at = max(0, len(s.args)-(len(s.Words)-dashes-1))
	} else if first := s.arg(0); strings.HasPrefix(first, ":") || strings.Contains(first, "*") || disk.Exists(disk.Abs(s.Dir, first)) {
		at = 0
	}
	return s.args[:at], s.args[at:]
}

// pathspec reports whether a command reaches a file, given by its absolute path.
type pathspec func(file string) bool

func everything(string) bool { return true }

// pathspec reads git's patterns for files. One that is unknown reaches all.
func (r *repository) pathspec(s step, specs []string) pathspec {
	var included, excluded []string
	for _, spec := range specs {
		list, dir := &included, r.Disk.Resolve(s.Dir)
		if magic, rest, long := strings.Cut(spec, ")"); long && strings.HasPrefix(magic, ":(") {
			spec = ":" + strings.Repeat("/", strings.Count(magic, "top")) + strings.Repeat("!", strings.Count(magic, "exclude")) + rest
		}
		if rest, magic := strings.CutPrefix(spec, ":"); magic {
			spec = strings.TrimLeft(rest, "/!^")
			if marks := rest[:len(rest)-len(spec)]; strings.Contains(marks, "/") {
				dir = r.top
			}
			if strings.ContainsAny(rest[:len(rest)-len(spec)], "!^") {
				list = &excluded
			}
		}
		*list = append(*list, r.Disk.Abs(dir, spec))
	}
	return func(file string) bool {
		covers := func(spec string) bool {
			// A star crosses folders here.
			flat := strings.NewReplacer("/", "\x01", "{", `\{`)
			return fsys.Within(file, spec) || strings.ContainsAny(spec, "*?[") && match.Name(flat.Replace(spec), flat.Replace(file))
		}
		return !slices.ContainsFunc(excluded, covers) && (len(included) == 0 || slices.ContainsFunc(included, covers) || slices.ContainsFunc(included, unknown))
	}
}

func unknown(text string) bool { return strings.Contains(text, action.Unknown) }
