package main

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"heeler/internal/cli"
	"heeler/internal/fsys"
	"heeler/internal/version"
)

const (
	bashCompletion = "completions/heeler.bash"
	zshCompletion  = "completions/_heeler"
	fishCompletion = "completions/heeler.fish"
)

// documents returns what every archive holds beside the binary: the manual, the
// policy's schema, man pages and completions.
func documents(source string) ([]file, error) {
	var files []file
	tree := os.DirFS(source)
	for _, top := range []string{"README.md", "CONTRIBUTING.md", "docs", "schema", "integrations"} {
		err := fs.WalkDir(tree, top, func(path string, d fs.DirEntry, err error) error {
			// A file whose name starts with a dot is an editor's or a file manager's.
			if err != nil || d.IsDir() || strings.HasSuffix(path, ".go") || strings.Contains(path, "/.") {
				return err
			}
			data, err := fs.ReadFile(tree, path)
			if utf8.Valid(data) {
				data = fsys.Normalize(data) // git on Windows checks out CRLF
			}
			files = append(files, file{path, 0o644, data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	for _, g := range generators(cli.Command()) {
		var text bytes.Buffer
		if err := g.write(&text); err != nil {
			return nil, err
		}
		files = append(files, file{g.name, 0o644, text.Bytes()})
	}
	return files, nil
}

type generator struct {
	name  string
	write func(io.Writer) error
}

func generators(root *cobra.Command) []generator {
	all := []generator{
		{bashCompletion, func(w io.Writer) error { return root.GenBashCompletionV2(w, true) }},
		{zshCompletion, root.GenZshCompletion},
		{fishCompletion, func(w io.Writer) error { return root.GenFishCompletion(w, true) }},
		{"completions/heeler.ps1", root.GenPowerShellCompletionWithDesc},
	}
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if cmd.Hidden {
			continue
		}
		cmd.DisableAutoGenTag = true
		all = append(all, generator{"man/man1/" + strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".1", func(w io.Writer) error {
			return doc.GenMan(cmd, &doc.GenManHeader{Section: "1", Date: &epoch, Source: "Heeler " + version.Current, Manual: "Heeler"}, w)
		}})
	}
	return all
}
