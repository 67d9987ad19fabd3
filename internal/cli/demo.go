package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"heeler/internal/cli/demo"
	"heeler/internal/project"
)

func (a *app) demoCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See a stop, a decoy and an undo in a scratch repository; needs no client or account",
		RunE: func(*cobra.Command, []string) error {
			heeler, err := os.Executable()
			if err != nil {
				return err
			}
			result, err := demo.Run(heeler)
			if err != nil {
				return err
			}
			return a.show(result, func() { demoPrinter{a, all}.print(result) })
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "show more calls, and each message in full")
	return cmd
}

// demoPrinter prints the short form, which is the README's picture, or all of it.
type demoPrinter struct {
	*app
	all bool
}

func (p demoPrinter) print(r demo.Result) {
	if p.all {
		var areas []string
		for _, path := range r.Generated {
			areas = append(areas, project.Area(path))
		}
		slices.Sort(areas)
		p.printf("`heeler init --client %s` wrote:\n  %s\n\n", r.Client, strings.Join(slices.Compact(areas), "  "))
	}
	p.printf("1. In a scratch repository, the real hook judges an agent's calls. None of these is carried out.\n")
	for _, call := range r.Calls {
		if p.all || call.Brief {
			p.call(call)
		}
	}
	p.script(r.Script)
	p.undo(r.Undo)
	p.printf("\nTo guard all your repositories, run `heeler init --user`. For a team's, `heeler init` and `heeler trust`.\n")
}

func (p demoPrinter) call(call demo.Outcome) {
	p.decision(call.Verdict)
	p.printf("%s\n", call.Call)
	if !p.all {
		call.Message, _, _ = strings.Cut(strings.TrimPrefix(call.Message, "heeler: "), "\n")
	}
	p.quote(call.Message)
}

func (p demoPrinter) quote(text string) {
	for line := range strings.Lines(text) {
		p.label(dim, "      "+strings.TrimSuffix(line, "\n"))
		p.printf("\n")
	}
}

func (p demoPrinter) script(s demo.Script) {
	p.printf("\n2. No guard sees inside a script. This one prints .env.\n")
	p.call(s.Outcome)
	if s.Gap != "" {
		p.printf("      This machine cannot show the decoy that the script gets on Linux: %s.\n      %s\n", s.Gap, s.Fix)
	} else if s.Confined != "" {
		p.printf("      run without Heeler:  ")
		p.label(red, strings.TrimSpace(s.Plain))
		p.printf("\n      run with Heeler:     ")
		p.label(green, strings.TrimSpace(s.Confined))
		p.printf("\n")
	}
}

func (p demoPrinter) undo(u *demo.Undo) {
	if u == nil {
		p.printf("\n3. `heeler undo` needs git, which is not on PATH.\n")
		return
	}
	p.printf("\n3. A script can wreck work. As %s, the demo %s.\n", u.Call, u.Wreck)
	p.quote(u.Notice)
	p.printf("      $ heeler undo --yes\n")
	for line := range strings.Lines(u.Output) {
		if p.all || strings.HasPrefix(line, " ") { // the files are indented
			p.quote(line)
		}
	}
	p.label(green, "      Every byte and mode is back.")
	p.printf("\n")
}
