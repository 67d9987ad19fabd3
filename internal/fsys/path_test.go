package fsys

import "testing"

func TestAbs(t *testing.T) {
	unix, windows := NewView(nil, "", false), NewView(nil, "", true)
	for _, c := range []struct {
		view            *View
		dir, name, want string
	}{
		{unix, "/no/dir", "./a//b/../c/", "/no/dir/a/c"},
		{unix, "/no/dir", "../../../..", "/"},
		{unix, "/no/dir", `a\b.`, `/no/dir/a\b.`},
		{unix, "/no/dir", Unknown + "/a", "/" + Unknown + "/a"},
		{windows, "Q:/no/dir", `..\..\..\a. \b:stream`, "Q:/a/b"},
		{windows, "Q:/no/dir", `\\?\r:\a`, "R:/a"},
		{windows, "Q:/no/dir", `\a`, "Q:/a"},
		{windows, "Q:/no/dir", "/r/a", "R:/a"},
		{windows, "Q:/no/dir", "/mnt/r/a", "R:/a"},
		{windows, "Q:/no/dir", "/cygdrive/r", "R:/"},
		{windows, "Q:/no/dir", `\\?\UNC\host\share\a`, "//host/share/a"},
		{windows, "Q:/no/dir", `\\?\unc\localhost\r$\a`, "R:/a"},
		{windows, "Q:/no/dir", "q:a", "Q:/no/dir/a"},
		{windows, "Q:/no/dir", `\\host\share\..\a`, "//host/share/a"},
	} {
		if got := c.view.Abs(c.dir, c.name); got != c.want {
			t.Errorf("Abs(%q, %q) = %q, want %q", c.dir, c.name, got, c.want)
		}
	}
}
