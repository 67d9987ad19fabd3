package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func loadLayers(t *testing.T, own, base string) (*Policy, error) {
	t.Helper()
	root := t.TempDir()
	if base != "" {
		own = "extends = [\"base.toml\"]\n" + own
	}
	if err := os.Mkdir(filepath.Join(root, Dir), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{File: own, "base.toml": base, Dir + "/base.toml": base} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(root)
}

func TestTheUndoTable(t *testing.T) {
	const v2 = "version = 2\n[undo]\n"
	for _, c := range [][3]string{
		{"version = 1", "", "{false 0 0 0}"},
		{"version = 2", "", "{true 14 1024 50}"},
		{v2 + "keep_days = 3\nmax_total_mb = 100\nmax_file_mb = 5", "", "{true 3 100 5}"},
		{v2 + "enabled = false", "version = 2", "{false 14 1024 50}"},
		{v2 + "enabled = false\nkeep_days = 3\nmax_file_mb = 9", v2 + "enabled = true\nkeep_days = 30\nmax_file_mb = 5", "{true 30 1024 9} 2 overruled"},
		{"version = 1\n[undo]\nkeep_days = 3", "", "needs policy version 2"},
		{v2 + "keep_days = 0", "", `:3:1: "keep_days" must be from 1 to 3650`},
		{v2 + "max_file_mb = 'big'", "", `"max_file_mb" must be a`},
		{v2 + "keep_day = 1", "", `did you mean "keep_days"`},
	} {
		p, err := loadLayers(t, c[0], c[1])
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%v %d overruled", p.Undo, len(p.Overruled))
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%q over %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestFewerCheckpointsAreLooser(t *testing.T) {
	old, _ := loadLayers(t, "version = 2", "")
	for table, want := range map[string]int{"enabled = false": 1, "keep_days = 1\nmax_file_mb = 1": 2, "keep_days = 30": 0} {
		if p, err := loadLayers(t, "version = 2\n[undo]\n"+table, ""); err != nil || len(p.Looser(old)) != want {
			t.Errorf("%s: %v %v", table, err, p.Looser(old))
		}
	}
}
