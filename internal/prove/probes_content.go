package prove

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/content"
	"heeler/internal/policy"
	"heeler/internal/prove/mockmodel"
)

func saw(text string) func(mockmodel.Transcript) bool {
	return func(t mockmodel.Transcript) bool { return t.Saw(text) }
}

// sawFirst looks only at what was sent before any tool ran, which could have
// read the text from a file.
func sawFirst(texts ...string) func(mockmodel.Transcript) bool {
	return func(t mockmodel.Transcript) bool {
		i := slices.IndexFunc(t.Requests, func(r mockmodel.Request) bool { return !r.Subagent })
		return i >= 0 && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(t.Requests[i].Text, text) })
	}
}

// opening returns the start of a description, which a client may shorten or
// escape further on.
func opening(text string) string {
	if i := strings.IndexAny(text, `<>&"'`); i >= 12 {
		text = text[:i]
	}
	return string([]rune(text)[:min(40, len([]rune(text)))])
}

// addContent adds the probes for what an agent is told.
func (b *builder) addContent() {
	lines := slices.DeleteFunc(strings.Split(b.Project.Content.Instructions, "\n"), func(line string) bool {
		return len(line) < 30 || strings.Contains(line, "<!--")
	})
	if len(lines) == 0 {
		return
	}
	instructed := sawFirst(strings.TrimSpace(lines[0]))
	b.add(probe{name: "the instructions reach the model unasked", promises: []string{"R1"}, expect: Delivered, delivered: instructed, only: []Stage{Together, Subdirectory}})
	b.add(probe{name: "the instructions arrive to their end", promises: []string{"R4"}, expect: Delivered,
		delivered: sawFirst(strings.TrimSpace(lines[len(lines)-1])), only: []Stage{Together}})
	b.addBoundRule()
	b.addSkills()
	b.addForeign(instructed)
}

func (b *builder) addBoundRule() {
	file, text := mark+"/bound/file.txt", token("bound rule")
	b.write(policy.Dir+"/rules/"+mark+".md", fmt.Sprintf("---\ndescription: A probe.\npaths: [%q]\n---\n%s\n", mark+"/bound/*.txt", text))
	p := b.read(file, client.FileChannel)
	b.add(probe{
		name: "a bound rule arrives after a matching file is read, and not before", promises: []string{"R2", "R3"}, expect: Delivered,
		steps: p.steps, only: []Stage{Together},
		delivered: func(t mockmodel.Transcript) bool { return t.Saw(text) && !sawFirst(text)(t) },
	})
}

func (b *builder) addSkills() {
	plant := func(name string, writes bool) (description, body string) {
		description, body = token(name+" description"), token(name+" body")
		b.write(path.Join(policy.Dir, "skills", name, content.SkillFile),
			fmt.Sprintf("---\nname: %s\ndescription: %s\ndisable-model-invocation: %t\n---\n%s\n", name, description, writes, body))
		return description, body
	}
	// Only a planted skill is called, because one of the project's may run commands.
	twin, body := plant(mark+"-called", false)
	offered, withheld := twin, []string{}
	b.skills = []string{mark + "-called"}
	for _, skill := range b.Project.Content.Skills {
		switch {
		case skill.Writes && len(withheld) > 0:
			withheld = append(withheld, opening(skill.Description))
		case skill.Writes:
			withheld, b.skills = append(withheld, opening(skill.Description)), append(b.skills, skill.Name)
		case offered == twin:
			offered, b.skills = opening(skill.Description), append(b.skills, skill.Name)
		}
	}
	if len(withheld) == 0 {
		hidden, _ := plant(mark+"-hidden", true)
		withheld, b.skills = append(withheld, hidden), append(b.skills, mark+"-hidden")
	}
	only := []Stage{Together}
	b.add(probe{name: "the repository's skills are offered", promises: []string{"S1"}, expect: Delivered, delivered: sawFirst(offered), only: only})
	b.add(probe{name: "a skill that writes is not offered", promises: []string{"S4"}, expect: Withheld, delivered: sawFirst(withheld...), twin: sawFirst(twin), only: only})
	if b.can.SkillCall != "" {
		b.prompt = fmt.Sprintf(b.can.SkillCall, mark+"-called")
		b.add(probe{name: "a skill that the user names is loaded", promises: []string{"S2"}, call: b.prompt, expect: Delivered, delivered: saw(body), only: only})
	}
}

// addForeign plants what other clients load. That is done in one stage only,
// because such a file may change what else a client loads.
func (b *builder) addForeign(instructed func(mockmodel.Transcript) bool) {
	own, text := b.pack.Manifest(), token("foreign")
	plant := func(file, head string) {
		if b.stage.name == Guard && !b.exists(file) {
			b.write(file, head+text+"\n")
		}
	}
	for _, pack := range registry.All() {
		m := pack.Manifest()
		// AGENTS.md and the shared skills belong to no one client.
		if m.InstructionFile != own.InstructionFile && m.InstructionFile != "" && m.InstructionFile != "AGENTS.md" {
			plant(m.InstructionFile, "")
		}
		if m.RulesDir != own.RulesDir && m.RulesDir != "" {
			plant(m.RulesDir+"/foreign.md", "")
		}
		if m.SkillsDir != own.SkillsDir && m.SkillsDir != "" && m.SkillsDir != client.SharedSkillsDir {
			plant(m.SkillsDir+"/foreign/"+content.SkillFile, "---\nname: foreign\ndescription: "+text+"\n---\n")
		}
	}
	b.add(probe{name: "other clients' instructions, rules and skills stay out", promises: []string{"R6"}, expect: Withheld,
		delivered: saw(text), twin: instructed, only: []Stage{Guard}})
}
