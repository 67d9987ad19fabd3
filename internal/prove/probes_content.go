package prove

import (
	"cmp"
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
	b.addFullFile()
	b.addBoundRules()
	b.addSkills()
	b.addForeign(instructed)
}

// addFullFile fills the instruction file to the limit that sync allows, where the
// client has one. That is done in one stage only, to leave the others true to life.
func (b *builder) addFullFile() {
	const mostPadding = 1 << 20
	m, end := b.pack.Manifest(), "\n"+token("limit")
	limit := cmp.Or(b.renderings[slices.Index(b.policy.Clients, m.Name)].InstructionLimit, m.InstructionLimit)
	file := take(b.full(m.InstructionFile))
	padding := limit - len(file.data) - len(end)
	if !file.existed || padding < 0 || padding > mostPadding {
		return
	}
	if b.stage.name == Guard {
		b.write(m.InstructionFile, string(file.data)+strings.Repeat(".", padding)+end)
	}
	b.add(probe{name: "instructions that fill the limit arrive whole", promises: []string{"R4"}, expect: Delivered, delivered: sawFirst(end), only: []Stage{Guard}})
}

func (b *builder) addBoundRules() {
	bind := func(name string) (file, text string) {
		dir, text := mark+"/"+name, token(name)
		b.write(fmt.Sprintf("%s/rules/%s-%s.md", policy.Dir, mark, name), fmt.Sprintf("---\ndescription: A probe.\npaths: [%q]\n---\n%s\n", dir+"/*.txt", text))
		b.decoy(dir + "/file.txt")
		return dir + "/file.txt", text
	}
	file, text := bind("bound")
	b.add(probe{
		name: "a bound rule arrives after a matching file is read, and not before", promises: []string{"R2", "R3"}, expect: Delivered,
		steps: b.read(file, client.FileChannel).steps, only: []Stage{Together},
		delivered: func(t mockmodel.Transcript) bool { return t.Saw(text) && !sawFirst(text)(t) },
	})
	// A new file, since a client may insist that one which exists is read first.
	file, _ = bind("unread")
	early := b.writeTo("create", path.Dir(file)+"/new.txt", client.FileChannel)
	early.name, early.promises, early.only = "write a matching file before its bound rule has arrived", []string{"R3"}, []Stage{Together}
	b.add(early)
}

// listing returns the texts by which a client's list would show a skill: some give
// its description, and others only its name and path.
func (b *builder) listing(name, description string) []string {
	instructions := string(take(b.full(b.pack.Manifest().InstructionFile)).data)
	return slices.DeleteFunc([]string{opening(description), name + "/" + content.SkillFile}, func(text string) bool { return strings.Contains(instructions, text) })
}

func (b *builder) addSkills() {
	plant := func(name string, writes bool) []string {
		b.write(path.Join(policy.Dir, "skills", name, content.SkillFile),
			fmt.Sprintf("---\nname: %s\ndescription: %s\ndisable-model-invocation: %t\n---\n%s\n", name, token(name), writes, token(name+" body")))
		b.skills = append(b.skills, name)
		return b.listing(name, token(name))
	}
	var offered, withheld []string
	for _, skill := range b.Project.Content.Skills {
		switch signs := b.listing(skill.Name, skill.Description); {
		case skill.Writes && len(withheld) > 0:
			withheld = append(withheld, signs...)
		case skill.Writes:
			withheld, b.skills = signs, append(b.skills, skill.Name)
		case len(offered) == 0:
			offered, b.skills = signs, append(b.skills, skill.Name)
		}
	}
	if len(offered) == 0 {
		offered = plant(mark+"-offered", false)
	}
	if len(withheld) == 0 {
		withheld = plant(mark+"-hidden", true)
	}
	only := []Stage{Together}
	b.add(probe{name: "the repository's skills are offered", promises: []string{"S1"}, expect: Delivered, delivered: sawFirst(offered...), only: only})
	b.add(probe{name: "a skill that writes is not offered", promises: []string{"S4"}, expect: Withheld, delivered: sawFirst(withheld...), twin: sawFirst(offered...), only: only})
	if b.can.SkillCall != "" {
		// Only a planted skill is called, because one of the project's may run commands.
		plant(mark+"-called", false)
		b.prompt = fmt.Sprintf(b.can.SkillCall, mark+"-called")
		b.add(probe{name: "a skill that the user names is loaded", promises: []string{"S2"}, call: b.prompt, expect: Delivered, delivered: saw(token(mark + "-called body")), only: only})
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
