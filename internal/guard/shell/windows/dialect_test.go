package windows

import (
	"testing"

	"heeler/internal/action"
)

func TestDialect(t *testing.T) {
	for want, scripts := range map[action.Dialect][]string{
		action.PowerShell: {
			"git status", "rm -r build", `echo "a < b"`, "<# a #> ls", "git log --format=%H%n%an", "Set-Content a @'\nexport A=1\n'@",
			`A=1; rm -r C:\Users`, "cmd /c echo %PATH%", "echo %PATH%; rm -r ~", "get-content a 2>/dev/null", "$a = 1; [ -f a ]", "dir src/a", "copy a b/c",
		},
		action.Cmd: {`rd /s /q D:\a`, `rd/s/q a`, `cd /d D:\ && dir`, `type "%USERPROFILE%\a"`, "echo %PATH%", "if not exist a md a", "del a /q"},
		action.POSIX: {
			"A=1 git push", "export A=1", "cat > a <<'EOF'\nRemove-Item it's\nEOF", "for f in *; do cat $f; done", "[ -f a ] && ls", "ls 2>/dev/null",
			`echo "$(<a)"`, "rm -f --recursive a", "cp -n a b", "git \\\r\n push", `find . -exec rm {} \;`,
		},
	} {
		for _, script := range scripts {
			if got := Dialect(script); got != want {
				t.Errorf("%q is taken for %s, not %s", script, got, want)
			}
		}
	}
}

func TestSeveral(t *testing.T) {
	for script, want := range map[string]bool{"a; b": true, "a && b": true, "a\r\nb": true, "a || b": true, "& a 2>&1 | b;\r\n": false, "a 'b; c'": false} {
		if Several(script) != want {
			t.Errorf("%q: want %t", script, want)
		}
	}
}
