package copilot

import (
	"bytes"
	"cmp"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
)

func inspect(p *client.Project) []finding.Finding {
	var found []finding.Finding
	if off, ok := disabler(p.Committed); ok {
		found = append(found, disabled(off))
	}
	for _, file := range []string{settingsFile, localFile} {
		config := p.Committed(file)
		for _, skill := range p.Content.Skills {
			if slices.Contains(config.Texts("disabledSkills"), skill.Name) {
				found = append(found, finding.New(finding.Warning, "instructions-overridden", "disabledSkills hides the skill %s from Copilot", skill.Name).
					At(file, config.Line("disabledSkills")).Fixed("Take it off that list, or leave the skill out in the policy."))
			}
		}
	}
	return append(found, doubled(p)...)
}

// dropped says why Copilot would run no hook of a file, or returns "".
func dropped(file client.Config) string {
	if file.Is(true, disableKey) {
		return "it sets " + disableKey
	}
	return file.NotPlainJSON()
}

// disabler returns the settings file that switches all hooks off. The first that
// has the key decides.
func disabler(read func(path string) client.Config) (client.Config, bool) {
	for _, path := range []string{localFile, settingsFile, claudeLocalFile, claudeFile} {
		if file := read(path); file.Get(disableKey) != nil {
			return file, file.Is(true, disableKey)
		}
	}
	return client.Config{}, false
}

func disabled(file client.Config) finding.Finding {
	return finding.New(finding.Error, "hook-disabled", "%s switches the guard off in Copilot, the user-level hook included", disableKey).
		At(file.Path, file.Line(disableKey)).Fixed("Remove it.")
}

// doubled finds the files that import AGENTS.md, which Copilot loads anyway.
func doubled(p *client.Project) []finding.Finding {
	var found []finding.Finding
	for _, file := range []string{"CLAUDE.md", "GEMINI.md"} {
		if !slices.Contains(p.Files.Paths(), file) || p.Files.Link(file) != "" {
			continue
		}
		text, _ := p.Files.Read(file)
		for i, line := range bytes.Split(fsys.Normalize(text), []byte("\n")) {
			if line := string(bytes.TrimSpace(line)); line == "@AGENTS.md" || line == "@./AGENTS.md" {
				found = append(found, finding.New(finding.Notice, "instructions-doubled", "this import makes Copilot send AGENTS.md twice").
					At(file, i+1).Fixed("Remove it, unless a client that the policy does not name needs it."))
			}
		}
	}
	return found
}

// belowTop says why a project that is not its checkout's root is never loaded.
const belowTop = "it loads hooks only from the root of the git checkout"

// lostBy says why a start where the user is would load no project hooks.
func lostBy(w *client.Workstation) string {
	switch {
	case cmp.Or(w.DirTop, w.Dir) == w.Root:
		return ""
	case w.DirTop == "":
		return "without git it looks only in the folder where it starts"
	}
	return belowTop
}

func trust(t *client.Trust, _ *client.Project, w *client.Workstation) error {
	t.Entries = client.Items(userConfigFile, []string{w.Root}, trustKey)
	t.Entries[0].Why = "lets Copilot run this project's hooks, and any other hooks and MCP servers in it"
	if cmp.Or(w.Top, w.Root) != w.Root {
		t.Note("Copilot skips this project's hooks, because %s. Only the user-level hook guards it.", belowTop)
	}
	return nil
}

// trusted follows Copilot, which trusts all below a trusted folder.
func trusted(d *client.Checkup) bool {
	if config := home.Config(d.W, userConfigFile); d.Readable(config, "Mend the file, then run `heeler trust`.") {
		covers := func(folder string) bool { return folder != "" && client.Within(d.W.Disk.Resolve(folder), d.W.Root) }
		d.Trusted(slices.ContainsFunc(config.Texts(trustKey), covers), config, "its hooks without a word")
	}
	return true
}

func diagnose(d *client.Checkup) {
	if off, ok := disabler(func(path string) client.Config { return d.W.Config(d.W.Root, path) }); ok {
		d.Add(disabled(off))
	}
}
