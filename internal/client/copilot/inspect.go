package copilot

import (
	"bytes"
	"slices"

	"heeler/internal/client"
	"heeler/internal/finding"
	"heeler/internal/fsys"
	"heeler/internal/settings"
)

// Inspect implements client.Pack.
func (Pack) Inspect(p *client.Project) []finding.Finding {
	var found []finding.Finding
	if problem := dropped(client.ReadConfig(p.Files, hooksFile)); problem != "" {
		found = append(found, finding.New(finding.Error, "hook-disabled", "Copilot skips this file without a word, because %s", problem).
			At(hooksFile, 1).Fixed("Run `heeler sync --force`."))
	}
	if off, ok := disabler(p.Committed); ok {
		found = append(found, disabled(off))
	}
	for _, file := range []string{settingsFile, localFile} {
		config := p.Committed(file)
		for _, skill := range p.Content.Skills {
			if slices.Contains(config.List("disabledSkills"), settings.Value(settings.String(skill.Name))) {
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
