package content

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"strings"

	"heeler/internal/match"
	"heeler/internal/policy"
)

//go:embed builtin
var embedded embed.FS

// builtinText returns a file that ships with Heeler, or nothing.
func builtinText(name string) string {
	data, _ := embedded.ReadFile("builtin/" + name)
	return normalize(string(data))
}

func builtinFiles(dir string) []string {
	entries, _ := embedded.ReadDir("builtin/" + dir)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = dir + "/" + e.Name()
	}
	return names
}

// The folders of a layer.
const (
	rulesDir  = "rules"
	skillsDir = "skills"
	agentsDir = "agents"
)

// organisationBases returns the folder that belongs to each extended policy.
// For vendor/org.toml that is vendor/org.d, since vendor/rules may be anyone's.
// A governed repository that is vendored whole keeps its .heeler layout.
func organisationBases(p *policy.Policy) []string {
	var bases []string
	for _, file := range p.Extends {
		if strings.HasSuffix(file, "/"+policy.File) {
			bases = append(bases, path.Dir(file))
		} else {
			bases = append(bases, strings.TrimSuffix(file, ".toml")+".d")
		}
	}
	return unique(bases)
}

// OrganisationDirs returns the folders, from the project root, whose files
// belong to the policies that p extends, whether or not they exist. Agents may
// change them no more than those policies. It does not touch the disk.
func OrganisationDirs(p *policy.Policy) []string {
	var dirs []string
	for _, base := range organisationBases(p) {
		dirs = append(dirs, base+"/"+rulesDir, base+"/"+skillsDir, base+"/"+agentsDir)
	}
	return dirs
}

// layerDirs returns one kind of folder for each layer, the project's last.
func (l *loader) layerDirs(kind string) []string {
	dirs := append(organisationBases(l.policy), policy.Dir)
	for i := range dirs {
		dirs[i] += "/" + kind
	}
	return dirs
}

// item is what rules, skills and agents have in common.
type item struct{ name, source string }

func (r Rule) item() item  { return item{r.Name, r.Source} }
func (s Skill) item() item { return item{s.Name, s.Source} }
func (a Agent) item() item { return item{a.Name, a.Source} }

// settle applies a table's exclude list to items that are in layer order. A
// name takes out only the lowest that has it, so that a project can replace it.
func settle[T any](l *loader, table string, exclude []string, all []T, of func(T) item) []T {
	var kept []T
	var names []string
	for _, one := range all {
		it := of(one)
		lowest := !slices.Contains(names, it.name)
		names = append(names, it.name)
		if excluded := lowest && slices.Contains(exclude, it.name) || it.source == BuiltIn && (l.policy.Minimal || slices.Contains(exclude, "*")); !excluded {
			kept = append(kept, one)
		}
	}
	kind := strings.TrimSuffix(table, "s")
	for _, name := range exclude {
		if name != "*" && !slices.Contains(names, name) {
			l.unknownExclusion(table, kind, name, unique(slices.Clone(names)))
		}
	}
	distinct(l, kind, kept, of)
	slices.SortStableFunc(kept, func(a, b T) int { return cmp.Compare(of(a).name, of(b).name) })
	return kept
}

func (l *loader) unknownExclusion(table, kind, name string, names []string) {
	like := name
	if slices.Contains(names, "heeler-"+name) {
		like = "heeler-" + name
	}
	line := l.policy.Line(policy.File, policy.Spot{Table: table, Key: "exclude"})
	l.fail(CodeUnknownName, policy.File, line, "["+table+"] exclude names "+quote(name)+", but there is no such "+kind, match.Hint(like, names))
}

// distinct reports names that are used twice. No layer may replace a lower
// one's text by reusing its name.
func distinct[T any](l *loader, kind string, all []T, of func(T) item) {
	first := make(map[string]string, len(all))
	for _, one := range all {
		it := of(one)
		switch other, taken := first[it.name]; {
		case !taken:
			first[it.name] = it.source
		case other == BuiltIn && kind != "rule":
			l.fail(CodeDuplicate, it.source, 0, "duplicate name: there is a built-in "+kind+" "+quote(it.name),
				"rename this one, or replace the built-in one with exclude = ["+quote(it.name)+"] under ["+kind+"s] in "+policy.File)
		default:
			l.fail(CodeDuplicate, it.source, 0, "duplicate name: there is a "+kind+" "+quote(it.name)+" already ("+other+")", "rename one of them")
		}
	}
}
