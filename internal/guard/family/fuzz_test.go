package family

import (
	"strings"
	"testing"
)

// No text crashes the reading of SQL, and none that is quoted or a comment hides
// the statement after it.
func FuzzSQL(f *testing.F) {
	for _, seed := range []string{
		"", "drop table a; create table a", "with x as (delete from a) update b set c = 1 where 1=1", "begin; truncate a; rollback",
		"do $$ if a then drop schema b; end $$", "\\c test\nalter table a drop b", `C:\`, "'a", "/", "it's",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		losesData(text, false)
		standard := "select '" + strings.ReplaceAll(text, "'", "''") + "'"
		for _, before := range []string{
			standard,
			"select '" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'",
			`select "` + strings.ReplaceAll(text, `"`, `""`) + `"`,
			"select 1 /*" + strings.ReplaceAll(text, "*", "") + "*/",
			"select 1 -- " + strings.ReplaceAll(text, "\n", "") + "\n",
		} {
			if !losesData(before+"; drop database production", false) {
				t.Errorf("%q hides what follows", before)
			}
		}
		// With a backslash, or three quotes, the string ends elsewhere in some dialects.
		if !strings.Contains(text, `\`) && !strings.Contains(standard, "'''") && losesData(standard, false) {
			t.Errorf("%q is taken for more than a string", standard)
		}
	})
}
