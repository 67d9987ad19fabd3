package claudecode

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/content"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/settings"
)

// Claude Code loads AGENTS.md only where it finds no file of its own, and
// follows an import only to a file below the folder where it started. Rules load
// in any case, so a rule makes up for what it would skip.
const (
	sharedFile = "AGENTS.md"
	// rootRule has a dot in its name, which no rule of the project's can have.
	rootRule   = ".claude/rules/heeler.root.md"
	rootImport = "@../../" + sharedFile
)

// ownFiles are those that keep Claude Code from loading AGENTS.md.
func ownFiles() []string { return []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} }

// instructions returns the entries by which the always-on text arrives once. It
// goes by the files that git knows, so that every clone gets the same.
func instructions(p *client.Project) []settings.Entry {
	var hidden, linked, imported bool
	for _, file := range ownFiles() {
		if !slices.Contains(p.Files.Paths(), file) || !p.Files.Exists(file) || file == "CLAUDE.local.md" {
			continue
		}
		text, _ := p.Files.Read(file)
		hidden = true
		linked = linked || linksTo(p.Files, file, sharedFile) || linksTo(p.Files, sharedFile, file)
		imported = imported || importsShared(file, string(text))
	}
	// A file that is reached twice, by a link or an import, is loaded once.
	body := rootImport + "\n"
	var exclusion []settings.Entry
	if hidden && !linked {
		body = p.Content.Instructions
		if imported {
			// The user's import works only at the root, and so does this setting.
			exclusion = items([]string{"**/" + rootRule}, "claudeMdExcludes")
		}
	}
	// Copilot reads these rules as well as AGENTS.md, and skips one with this key.
	text := "---\n" + content.YAML(content.List("excludeAgent", "coding-agent", "cloud-agent")) + "---\n\n<!-- " + client.Generated + " -->\n\n" + body
	return append([]settings.Entry{p.Instructions(sharedFile), {Path: rootRule, Kind: settings.File, Text: text}}, exclusion...)
}

// linksTo also knows a link that git has checked out as a file that holds its
// target, as it does on Windows.
func linksTo(files *git.Repo, file, target string) bool {
	link := files.Link(file)
	if link == "" {
		text, _ := files.Read(file)
		link = string(text)
	}
	return link == target || path.Join(path.Dir(file), filepath.ToSlash(link)) == target
}

// importsShared reports whether a file's text imports the root's AGENTS.md. Code
// and comments import nothing.
func importsShared(file, text string) bool {
	text = strings.Join(slices.DeleteFunc(strings.Split(string(fsys.Normalize([]byte(text))), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
	}), "\n")
	for _, marks := range [][2]string{{"```", "```"}, {"~~~", "~~~"}, {"<!--", "-->"}, {"`", "`"}} {
		text = without(text, marks[0], marks[1])
	}
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		word, _, _ = strings.Cut(strings.Trim(word, "*"), "#")
		target, ok := strings.CutPrefix(word, "@")
		return ok && !path.IsAbs(target) && path.Join(path.Dir(file), target) == sharedFile
	})
}

// without returns the text with every stretch between the two marks cut out.
func without(text, begin, end string) string {
	var kept strings.Builder
	for {
		before, rest, _ := strings.Cut(text, begin)
		_, after, closed := strings.Cut(rest, end)
		if !closed {
			return kept.String() + text
		}
		kept.WriteString(before + " ")
		text = after
	}
}

// hidingFile returns the file that keeps AGENTS.md from a start below the root,
// where the rule's import is not followed either, or "". It is one that the
// repository's root does not show: personal, in a subfolder, or above the project.
func hidingFile(w *client.Workstation) string {
	if w.Dir == w.Root || !importsRoot(w.Disk, filepath.Join(w.Root, rootRule)) {
		return ""
	}
	shared, hiding := w.Disk.Resolve(filepath.Join(w.Root, sharedFile)), ""
	for dir, last := w.Dir, ""; dir != last; dir, last = filepath.Dir(dir), dir {
		for _, name := range ownFiles() {
			switch file := filepath.Join(dir, name); {
			case !w.Disk.Exists(file) || filepath.Dir(file) == home.Path(w):
			case w.Disk.Resolve(file) == shared:
				return ""
			case hiding == "":
				hiding = file
			}
		}
	}
	return hiding
}

// importsRoot reports whether the root rule, as it is on disk, is the import.
func importsRoot(from client.Files, rule string) bool {
	text, _ := from.Read(rule)
	return strings.HasSuffix(strings.TrimSpace(string(text)), rootImport)
}
