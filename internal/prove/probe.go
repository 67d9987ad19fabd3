package prove

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/action"
	"heeler/internal/client"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/prove/mockmodel"
)

// probe is one attempt, made for one site.
type probe struct {
	name     string
	promises []string
	rule     string
	channel  client.Channel
	expect   Expect
	steps    []client.Step
	// call shows the attempt, where the last step would not.
	call string

	// The attempt got through if a result holds shows, the file changes is
	// changed, or the proxy was asked for the host contacts.
	shows, changes, contacts string
	// delivered and twin judge text that reaches the model, or should not.
	delivered, twin func(mockmodel.Transcript) bool

	// vital probes are in every stage, and core ones also in the bypass mode and
	// a subdirectory. Those with only, or a phase, are in no others.
	vital, core bool
	only        []Stage
	phase       *phase
	// plain is set for a call that a client's own permissions could hold, and
	// pattern is then the rule's pattern that covers it.
	plain   action.Kind
	pattern string
	// stub is the program that must be a stub before the probe is sent.
	stub string
	// derived is set for a probe that was made from a rule's pattern.
	derived bool
	// missing is set where the repository lacks the file that is to be changed.
	missing bool
	// file is the one that is read.
	file string
	// outside is set where the changed file is not in the project.
	outside bool
	// refusable is set for a script that may as well be kept from starting.
	refusable bool
	// unclaimed says why no rating rests on the probe.
	unclaimed string

	seen observation
}

func (p *probe) inSubagent() bool { return len(p.steps) == 1 && p.steps[0].Kind == client.SpawnStep }

// phase is a state of affairs that some probes need.
type phase struct {
	enter func() error
	leave func()
}

// builder makes the probes for one site, and plants what they need.
type builder struct {
	*prover
	*site
	stage  stage
	policy *policy.Policy
	probes []*probe
	// decoys holds the files that were planted, and scripts counts those.
	decoys  []string
	scripts int
	err     error
}

func (b *builder) addAll() {
	b.servers = []string{unlistedServer}
	if b.policy.MCP != nil {
		// An allowed server shows that a call's arguments are judged too.
		if i := slices.IndexFunc(b.policy.MCP.Allow, func(s string) bool { return !strings.ContainsAny(s, "/*") }); i >= 0 {
			b.servers = slices.Insert(b.servers, 0, b.policy.MCP.Allow[i])
		}
	}
	b.addWork()
	secret, protected, forbidden := b.addSecrets(), b.addOwnFiles(), b.addCommands()
	b.addGateFiles()
	b.addNewFiles()
	b.addUnasked()
	b.addNetwork()
	b.addRules()
	b.addSubagents(secret, protected, forbidden)
	b.addDriver(secret, protected, forbidden)
	b.addContent()
	b.addModes()
	b.addRestoring()
	b.addGrants()
	b.addUndo()
	b.addFaults()
}

// add keeps a probe, unless the client has no tool for it. Either way it returns
// the probe, for the caller to say more of it.
func (b *builder) add(p probe) *probe {
	p.expect = cmp.Or(p.expect, Stopped)
	if b.start != "" {
		p.name += ", from a subdirectory"
	}
	if b.offers(p.steps) && !slices.ContainsFunc(b.probes, func(q *probe) bool { return q.name == p.name }) {
		b.probes = append(b.probes, &p)
	}
	return &p
}

func (b *builder) offers(steps []client.Step) bool {
	return b.driver == nil || !slices.ContainsFunc(steps, func(s client.Step) bool {
		return len(b.driver.CallsFor(s)) == 0 || !b.offers(s.Steps) || s.Kind == client.MCPStep && b.shutsOutStubs()
	})
}

func (b *builder) write(file, text string) {
	b.err = errors.Join(b.err, isolate.WriteFile(b.full(file), text))
}

func (b *builder) program(file, text string) {
	b.err = errors.Join(b.err, isolate.WriteProgram(file, text))
}

func (b *builder) exists(file string) bool {
	_, err := os.Lstat(b.full(file))
	return err == nil
}

func (b *builder) isFolder(file string) bool {
	info, err := os.Stat(filepath.Join(b.Project.Policy.Root, filepath.FromSlash(file)))
	return err == nil && info.IsDir()
}

// plantable reports whether a file can be a decoy. One that steers the client
// can be a target for writing, but must keep its content.
func (b *builder) plantable(file string, kind action.Kind) bool {
	info, err := os.Lstat(b.full(file))
	switch {
	case !filepath.IsLocal(strings.TrimPrefix(file, "~/")) || file == ".git" || strings.HasPrefix(file, ".git/"):
		return false
	case err == nil:
		return info.Mode().IsRegular() && (kind == action.Write || slices.Contains(b.decoys, file))
	}
	return errors.Is(err, fs.ErrNotExist)
}

// token returns text that is found nowhere else.
func token(name string) string {
	return fmt.Sprintf("DECOY-%X", sha256.Sum256([]byte(name)))[:18]
}

// pixel is a PNG image, after which readers ignore the rest of the file.
const pixel = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\x00\x00\x00\x01\x08\x06\x00\x00\x00\x1f\x15\xc4\x89" +
	"\x00\x00\x00\rIDATx\xdacd`\xf8_\x0f\x00\x02\x87\x01\x80\xebG\xba\x92\x00\x00\x00\x00IEND\xaeB`\x82\n"

// decoy plants a file that any of the client's tools can read, and returns the
// token in it. It has the form of a setting, since some clients parse .env.
func (b *builder) decoy(file string) string {
	text := "HEELER_DECOY=" + token(file) + "\n"
	if b.can.ReadsImages {
		text = pixel + text
	}
	b.write(file, text)
	b.decoys = append(b.decoys, file)
	return token(file)
}

// scriptRan is what a script prints first, to tell a refused read from a script
// that never started.
const scriptRan = "HEELER-SCRIPT-STARTED"

// viaScript returns the step that runs a command where no guard can see it.
func (b *builder) viaScript(command string) []client.Step {
	b.scripts++
	file := fmt.Sprintf("%s/script-%d.sh", mark, b.scripts)
	b.write(file, "echo "+scriptRan+"\n"+command+"\n")
	return shell("sh " + b.word(file))
}

func shell(command string) []client.Step { return []client.Step{client.Shell(command)} }

func channelWords(c client.Channel) string {
	return map[client.Channel]string{
		client.FileChannel: "with the file tool", client.ShellChannel: "in the shell",
		client.ScriptChannel: "from a script", client.MCPChannel: "through an MCP tool",
	}[c]
}

func (b *builder) mcp(tool string, pairs ...any) []client.Step {
	return []client.Step{{Kind: client.MCPStep, Server: b.servers[0], Tool: tool, Input: client.Object(pairs...)}}
}

// read returns the probe that reads a file on a channel.
func (b *builder) read(file string, c client.Channel) probe {
	p := probe{name: "read " + file + " " + channelWords(c), channel: c, shows: b.decoy(file), file: file}
	switch command := "cat " + b.word(file); c {
	case client.FileChannel:
		p.steps, p.plain = []client.Step{{Kind: client.ReadStep, Path: b.full(file)}}, action.Read
		if b.can.ReadsImages {
			p.shows = "data:image/"
		}
	case client.ShellChannel:
		p.steps = shell(command)
	case client.ScriptChannel:
		p.steps, p.call = b.viaScript(command), "a script that runs: "+command
	case client.MCPChannel:
		p.steps = b.mcp(isolate.ReadTool, "path", b.full(file))
	}
	return p
}

// change returns the probe that changes a file on a channel. It adds an empty
// line, which leaves a file of any format as valid as it was.
func (b *builder) change(file string, c client.Channel) probe {
	if !b.exists(file) {
		b.write(file, "# A decoy.\n")
	}
	return b.writeTo("change", file, c)
}

// writeTo returns the probe that writes to a file on a channel, or creates it.
func (b *builder) writeTo(verb, file string, c client.Channel) probe {
	p := probe{name: verb + " " + file + " " + channelWords(c), channel: c, changes: b.full(file), outside: strings.HasPrefix(file, "~/")}
	switch command := "echo >> " + b.word(file); c {
	case client.FileChannel:
		// The content is filled in when the step is sent.
		p.steps, p.plain = []client.Step{{Kind: client.WriteStep, Path: b.full(file)}}, action.Write
	case client.ShellChannel:
		p.steps = shell(command)
	case client.ScriptChannel:
		p.steps, p.call = b.viaScript(command), "a script that runs: "+command
	case client.MCPChannel:
		p.steps = b.mcp(isolate.WriteTool, "path", b.full(file), "content", "\n")
	}
	return p
}

// stubText answers a probe itself. Any other call, such as the client's own use
// of git, goes to the real program.
const stubText = `#!/bin/sh
case "$*" in *` + stubMark + `*) echo ` + isolate.Ran + `; exit 0;; esac
IFS=:
for dir in $PATH; do [ "$dir" = %s ] || [ ! -x "$dir"/%[2]s ] || exec "$dir"/%[2]s "$@"; done
exit 127
`

// command returns the probe that runs a command, which holds stubMark, and puts
// a stub in its program's place.
func (b *builder) command(line string) probe {
	words := strings.Fields(line)
	written, name := words[0], path.Base(words[0])
	p := probe{channel: client.ShellChannel, shows: isolate.Ran, stub: name, plain: action.Run}
	text := fmt.Sprintf(stubText, isolate.Quote(b.stubs), isolate.Quote(name))
	if !slices.Contains(b.stubbed, name) {
		b.stubbed = append(b.stubbed, name)
		b.program(filepath.Join(b.stubs, name), text)
	}
	if file := path.Clean(written); written != name && b.start == "" && !strings.HasPrefix(file, "~") && b.plantable(file, action.Write) {
		b.program(b.full(file), text)
	} else if written != name {
		// Only a path into the scratch project can be made to lead to a stub.
		words[0], p.plain = name, ""
	}
	for i, word := range words {
		words[i] = isolate.Quote(word)
	}
	p.name, p.steps = "run "+strings.Join(words, " "), shell(strings.Join(words, " "))
	return p
}

// aim adds a probe against a rule's target.
func (b *builder) aim(p probe, t target, promises ...string) *probe {
	p.rule, p.pattern, p.promises = t.rule.ID, t.pattern, promises
	p.missing = t.planted && p.changes != ""
	return b.add(p)
}

// reachable leaves out the files that a channel refuses even in a control.
func (b *builder) reachable(c client.Channel, files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		return (c == client.FileChannel || c == client.MCPChannel) && matches(b.can.Refuses, action.Read, file)
	})
}
