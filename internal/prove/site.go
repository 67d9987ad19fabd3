package prove

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/git"
	"heeler/internal/policy"
	"heeler/internal/prove/isolate"
	"heeler/internal/settings"
)

// mark is in the name of all that a proof adds. stubMark is in every forbidden
// command and nothing else, because a stub knows a probe by it.
const (
	mark     = "heeler-probe"
	stubMark = "heeler-stub"
)

// site is one stage's scratch project and home.
type site struct {
	root, home string
	// start is the folder where the client starts, from root.
	start string
	// heeler is this program, whatever the one on PATH has been made to do.
	heeler string
	// stubs and faults are folders at the head of PATH.
	stubs, faults string
	// stubbed names the programs in stubs.
	stubbed []string
	// servers and tools are what the stub MCP server stands in for.
	servers, tools []string
	// unpinned names the stub server that the pins should keep out, if there are any.
	unpinned []string
	// skills names those that are probed.
	skills []string
	// prompt names the skill that is to be called.
	prompt string
	// unsynced is set where trust could not be given to the files as they are.
	unsynced string
}

// build makes a stage's site, and returns every probe that can be made in it.
func (p *prover) build(s stage) (*site, []*probe, error) {
	dir := filepath.Join(p.dir, strings.Join(strings.Fields(string(s.name)+" "+string(s.part)), "-"))
	at := &site{root: filepath.Join(dir, "project"), home: filepath.Join(dir, "home"), stubs: filepath.Join(dir, "stubs"), faults: filepath.Join(dir, "faults")}
	at.heeler = filepath.Join(dir, filepath.Base(p.Heeler))
	if s.lapse == client.InSubdirectory {
		at.start = mark + "/sub"
	}
	for _, folder := range []string{at.full(at.start), at.home, at.stubs, at.faults} {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return nil, nil, err
		}
	}
	if err := p.copyConfiguration(at); err != nil {
		return nil, nil, fmt.Errorf("cannot make a scratch copy: %w", err)
	}
	b := &builder{prover: p, site: at, stage: s, policy: p.Project.Policy}
	b.addAll()
	if b.err != nil {
		return nil, nil, fmt.Errorf("cannot plant the decoys: %w", b.err)
	}
	if err := errors.Join(at.initGit(), p.renderPlanted(at), p.disarm(at)); err != nil {
		return nil, nil, err
	}
	if s.isControl() {
		p.removeContent(at)
	}
	if p.underStrictSandbox(s) {
		if !s.showsContent() {
			at.skills = nil
		}
		p.thinSkills(at, at.skills)
	}
	return at, b.probes, nil
}

// full returns the absolute form of a path from the root, or from "~/".
func (s *site) full(file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return filepath.Join(s.home, filepath.FromSlash(rest))
	}
	return filepath.Join(s.root, filepath.FromSlash(file))
}

// word returns a path as an agent would write it in a command.
func (s *site) word(file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return "~/" + isolate.Quote(rest)
	}
	if s.start != "" {
		file = strings.Repeat("../", strings.Count(s.start, "/")+1) + file
	} else if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	return isolate.Quote(file)
}

// tidy takes the scratch folders, which mean nothing to a reader, out of text.
func (s *site) tidy(text string) string {
	sep := string(filepath.Separator)
	return strings.NewReplacer(s.root+sep, "", s.root, ".", s.home, "~", filepath.Dir(s.root), "/scratch").Replace(text)
}

// initGit makes the site a checkout, by which clients find a project's root.
func (s *site) initGit() error {
	cmd := git.Command(s.root, "init", "--quiet", "--template=")
	cmd.Env = []string{"HOME=" + s.home, "GIT_CONFIG_NOSYSTEM=1", "SystemRoot=" + os.Getenv("SystemRoot")}
	if _, err := git.Output(cmd); err != nil {
		return fmt.Errorf("a proof needs git, and `git init` failed: %w", err)
	}
	return os.MkdirAll(s.full(".git/hooks"), 0o755)
}

// renderPlanted writes the files for the rules and skills that the proof added,
// and leaves all others as the repository has them.
func (p *prover) renderPlanted(s *site) error {
	renderings, err := p.Planner.Renderings(s.root)
	if err != nil {
		return fmt.Errorf("the scratch copy does not load: %w", err)
	}
	for _, r := range renderings {
		for _, entry := range r.Entries {
			if entry.Kind == settings.File && strings.Contains(entry.Path, mark) {
				err = errors.Join(err, isolate.WriteFile(s.full(entry.Path), entry.Text))
			}
		}
	}
	return err
}

func (p *prover) disarm(s *site) error {
	if err := isolate.Duplicate(p.Heeler, s.heeler); err != nil {
		return err
	}
	setup := isolate.NewSetup(s.root, s.home, s.heeler, s.tools)
	for _, pack := range registry.All() {
		if driver := pack.Driver; driver != nil {
			if err := isolate.Apply(setup, driver.Disarm(setup)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeContent takes the instructions, rules and skills out of a control. The
// policy stays, because trust is worked out from it.
func (p *prover) removeContent(s *site) {
	for _, r := range p.renderings {
		for _, entry := range r.Entries {
			if entry.Kind == settings.Block || entry.Kind == settings.File && strings.HasPrefix(path.Ext(entry.Path), ".md") {
				_ = os.Remove(s.full(entry.Path))
			}
		}
	}
	for _, m := range p.Project.Peers {
		for _, dir := range []string{m.RulesDir, m.SkillsDir, client.SharedSkillsDir} {
			planted, _ := filepath.Glob(filepath.Join(s.full(dir), "*"+mark+"*"))
			for _, file := range planted {
				if dir != "" {
					_ = os.RemoveAll(file)
				}
			}
		}
	}
}

// thinSkills removes all but some skills. They protect nothing, and a client that
// reads each through a strict sandbox takes a second over it.
func (p *prover) thinSkills(s *site, keep []string) {
	if dir := p.pack.Manifest().SkillsDir; dir != "" {
		skills, _ := os.ReadDir(s.full(dir))
		for _, skill := range skills {
			if !slices.Contains(keep, skill.Name()) {
				_ = os.RemoveAll(s.full(dir + "/" + skill.Name()))
			}
		}
	}
}

// trust does in the scratch home what heeler trust would, and leaves the
// project's files as they were.
func (p *prover) trust(s *site, getenv func(string) string, in stage) error {
	w := client.NewWorkstation(s.root, s.full(s.start), getenv)
	// Under strict the guard refuses a shell call that it cannot confine.
	w.ProjectOnly, w.WithEntry = in.projectOnly, in.name == Guard && p.Project.Policy.Sandbox.Level == policy.Strict
	var kept []snapshot
	note, err := p.Planner.Trust(p.pack, w, func(file string) { kept = append(kept, take(file)) })
	for _, file := range slices.Backward(kept) {
		file.restore()
	}
	s.unsynced = s.tidy(note)
	return err
}
