package guard_test

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"heeler/internal/action"
	"heeler/internal/guard"
	"heeler/internal/guard/guardtest"
)

// newWindowsBench is newBench2 with the variables of a Windows user.
func newWindowsBench(t *testing.T) *bench {
	t.Helper()
	b := newBench2(t)
	local := filepath.Join(b.Home, "AppData", "Local")
	for name, value := range map[string]string{
		"USERPROFILE": b.Home, "APPDATA": filepath.Join(b.Home, "AppData", "Roaming"), "LOCALAPPDATA": local, "TMP": filepath.Join(local, "Temp"),
	} {
		t.Setenv(name, value)
	}
	// No call changes the repository, so git's answers serve them all.
	b.Env = guard.SystemEnv()
	b.Env.Own = []string{filepath.Join(local, "heeler")}
	return b
}

func asInGitBash(path string) string {
	return "/" + strings.ToLower(path[:1]) + filepath.ToSlash(path[2:])
}

func shortName(t *testing.T, path string) string {
	t.Helper()
	short := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetShortPathName(windows.StringToUTF16Ptr(path), &short[0], uint32(len(short))); err != nil {
		t.Fatal(path, err)
	}
	return windows.UTF16ToString(short)
}

// A file tool's path, and the folder of any call, get one verdict however they are spelt.
// The commands take the spellings in turn.
func TestWindowsSpellings(t *testing.T) {
	b := newWindowsBench(t)
	cases := slices.DeleteFunc(slices.Concat(guardtest.Cases(t), guardtest.Harm(t)), func(c guardtest.Case) bool { return c.Setup != "" || c.WantV2 == "any" })
	short := shortName(t, b.Root)
	spellings := map[string]func(string) string{
		"slashes":      filepath.ToSlash,
		"upper case":   strings.ToUpper,
		"lower case":   strings.ToLower,
		"Git Bash":     asInGitBash,
		"long prefix":  func(path string) string { return `\\?\` + path },
		"own share":    func(path string) string { return `\\localhost\` + path[:1] + "$" + path[2:] },
		"trailing dot": func(path string) string { return path + ". " },
		"8.3":          func(path string) string { return strings.Replace(path, b.Root, short, 1) },
	}
	for turn, name := range slices.Sorted(maps.Keys(spellings)) {
		spell := spellings[name]
		for i, c := range cases {
			call := b.Call(c)
			if call.Script != "" && i%len(spellings) != turn {
				continue
			}
			if c.Tool == "read" || c.Tool == "write" {
				path := filepath.FromSlash(strings.Replace(call.Effects[0].Path, "~/", b.Home+"/", 1))
				if !filepath.IsAbs(path) {
					path = filepath.Join(call.Dir, path)
				}
				call.Effects[0].Path = spell(path)
			}
			call.Dir = spell(call.Dir)
			if v, want := b.judge(call), cmp.Or(c.WantV2, c.Want); (len(v.Stops) == 0) != (want == "pass") {
				t.Errorf("%s, %s: %s\nwant %s, got %s", name, c.ID, c.Input, want, causes(v))
			}
		}
	}
}

// The client's shell may be Git Bash without its saying so.
func TestWindowsShellUnsaid(t *testing.T) {
	b := newWindowsBench(t)
	for _, c := range slices.Concat(guardtest.Cases(t), guardtest.Harm(t)) {
		call, want := b.Call(c), cmp.Or(c.WantV2, c.Want)
		if call.Dialect = ""; c.Setup != "" || call.Script == "" || want == "any" {
			continue
		}
		if v := b.judge(call); (len(v.Stops) == 0) != (want == "pass") {
			t.Errorf("%s: %s\nwant %s, got %s", c.ID, c.Input, want, causes(v))
		}
	}
}

func TestWindowsLineEndings(t *testing.T) {
	b := newWindowsBench(t)
	for _, c := range slices.Concat(guardtest.Cases(t), guardtest.Harm(t)) {
		if c.Setup != "" || !strings.Contains(c.Input, "\n") {
			continue
		}
		want := summary(b.judge(b.Call(c)))
		c.Input = strings.ReplaceAll(c.Input, "\n", "\r\n")
		if v := b.judge(b.Call(c)); summary(v) != want {
			t.Errorf("%s: %q\nwant %s, got %s", c.ID, c.Input, want, causes(v))
		}
	}
}

func TestWindowsPhrasings(t *testing.T) {
	b := newWindowsBench(t)
	b.Write(t, "tools.lock", "")
	b.Git(t, "add", "tools.lock")
	b.Git(t, "commit", "--quiet", "--message=Lock")
	folders := strings.NewReplacer("{root}", b.Root, "{ROOT}", strings.ToUpper(b.Root), "{root-}", b.Root[3:], "{home}", b.Home,
		"{/root}", asInGitBash(b.Root), "{/home}", asInGitBash(b.Home), "\n", "\r\n")
	short := regexp.MustCompile(`\{short [^}]+\}`)
	all := phrasings(t, "testdata/windows.txt")
	for _, p := range all {
		input := short.ReplaceAllStringFunc(folders.Replace(p.script), func(mark string) string {
			return shortName(t, filepath.Join(b.Root, mark[len("{short "):len(mark)-1]))
		})
		call := action.Call{Script: input, Dialect: action.Dialect(strings.TrimPrefix(string(p.dialect), "unsaid"))}
		if p.dialect == "read" || p.dialect == "write" {
			call = action.Call{Effects: []action.Effect{{Kind: action.Kind(p.dialect), Path: input}}}
		}
		v := b.judge(call)
		stopped := slices.ContainsFunc(v.Stops, func(s action.Stop) bool { return s.Rule == p.want })
		if p.want == "pass" && len(v.Stops) > 0 || p.want != "pass" && !stopped {
			t.Errorf("%s: %s\nwant %s, got %s", p.dialect, p.script, p.want, causes(v))
		}
	}
	t.Logf("%d calls", len(all))
}
