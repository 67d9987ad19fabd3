package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/client"
	"heeler/internal/client/registry"
	"heeler/internal/fsys"
	"heeler/internal/git"
	"heeler/internal/match"
	"heeler/internal/policy"
	"heeler/internal/project"
	"heeler/internal/project/audit"
)

func (a *app) initCommand() *cobra.Command {
	var s project.Starter
	var yes, user bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a policy for this folder and generate the clients' files",
		Long: "Detects the clients and the stack, writes a short policy to .heeler/policy.toml, syncs, and names the\n" +
			"steps left. A policy that is there already only gains the clients and presets that you name.",
		Example: "  heeler init --yes --client codex --preset pull-requests",
		RunE: func(*cobra.Command, []string) error {
			if user {
				return a.initUser(s, yes)
			}
			return a.init(s, yes)
		},
	}
	cmd.Flags().StringSliceVar(&s.Clients, "client", nil, "govern this `CLIENT` instead of those detected; repeatable")
	cmd.Flags().StringSliceVar(&s.Presets, "preset", nil, "add this `PRESET` to those detected; repeatable")
	cmd.Flags().BoolVar(&user, "user", false, "guard every repository of yours by a personal policy, with no file in any")
	cmd.Flags().BoolVar(&s.Minimal, "minimal", false, "the guard and permissions alone: no built-in instructions, skills or agents")
	yesFlag(cmd, &yes)
	_ = cmd.RegisterFlagCompletionFunc("client", cobra.FixedCompletions(registry.Names(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("preset", cobra.FixedCompletions(policy.PresetNames(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) init(s project.Starter, yes bool) error {
	dir, err := workingDir()
	if err != nil {
		return err
	}
	w := client.NewWorkstation(dir, dir, os.Getenv)
	if w.Home != "" && w.Root == fsys.Resolve(w.Home) {
		return errors.New("this is your home folder, where a client's files are your personal settings; run init in a repository, or init --user")
	}
	if _, err := os.Lstat(filepath.Join(w.Root, policy.File)); err != nil {
		if s, err = a.starter(w.Root, s, !yes && a.interactive()); err != nil {
			return err
		}
	}
	if s, err = validNames(s); err != nil {
		return err
	}
	var result syncResult
	s.Approve = func(p *project.Project, sync *project.Sync) (err error) {
		result.clashes, err = a.announce(p, sync, !yes && a.interactive())
		return err
	}
	p, sync, err := project.Init(w.Root, s)
	if err != nil {
		return err
	}
	result.Findings = slices.Concat(audit.TrackedSecrets(p, a.now), audit.Ungoverned(p), audit.Pinnable(p), p.OtherGenerators(), audit.Unsigned(p.Policy, a.now, p.Peers...))
	if len(result.clashes) > 0 {
		result.Next = append(result.Next, "Mend the "+count(len(result.clashes), "finding")+" that `heeler check` fails on.")
	}
	if w.Top != "" && w.Top != w.Root {
		result.Next = append(result.Next, "Start clients in this folder or below it: the policy does not cover the rest of "+w.Top+".")
	}
	if a.format == "text" {
		a.printf("%s governs %s", policy.File, strings.Join(p.Policy.Clients, ", "))
		if len(p.Policy.Presets) > 0 {
			a.printf(", with presets %s", strings.Join(p.Policy.Presets, ", "))
		}
		a.printf(".\n")
	}
	return a.apply(p, w, sync, result)
}

func validNames(s project.Starter) (project.Starter, error) {
	for _, name := range s.Clients {
		if _, err := registry.Find(name); err != nil {
			return s, err
		}
	}
	for _, name := range s.Presets {
		if !slices.Contains(policy.PresetNames(), name) {
			return s, fmt.Errorf("unknown preset %q; %s", name, match.Hint(name, policy.PresetNames()))
		}
	}
	s.Clients, s.Presets = policy.Unique(s.Clients), policy.Unique(s.Presets)
	return s, nil
}

// starter fills in what the flags leave open, from the repository and the user.
func (a *app) starter(root string, s project.Starter, asking bool) (project.Starter, error) {
	s.Presets = append(project.DetectPresets(root), s.Presets...)
	if len(s.Clients) == 0 {
		s.Clients = project.DetectClients(root, os.Getenv)
		if asking {
			a.printf("Heeler can govern %s.\n", strings.Join(registry.Names(), ", "))
			if answer := a.ask(fmt.Sprintf("Which does your team use? [%s]", strings.Join(s.Clients, " "))); answer != "" {
				s.Clients = strings.Fields(strings.ReplaceAll(answer, ",", " "))
			}
		}
	}
	if len(s.Clients) == 0 {
		return s, fmt.Errorf("found no client's files or program; name yours with --client: %s", strings.Join(registry.Names(), ", "))
	}
	if pol, err := policy.Parse(root, s.Text(root)); err == nil && asking {
		tracked := project.TrackedSecrets(pol, git.Open(root), a.now)
		if len(tracked) > 0 && a.agrees("Git tracks files that look like secrets:\n  "+strings.Join(tracked, "\n  ")+"\nAre they all fixtures that agents may read?") {
			s.Fixtures = tracked
		}
		if server := project.DevServer(root); server != "" && a.agrees("An agent's commands see decoys of .env and other secret files. May `"+server+"` see the real ones?") {
			s.Reveal = []string{server}
		}
	}
	return s, nil
}
