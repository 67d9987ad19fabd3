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
	return &cobra.Command{Use: "demo", Short: "See real verdicts in a scratch repository; needs no client or account", RunE: a.demo}
}

func (a *app) demo(*cobra.Command, []string) error {
	heeler, err := os.Executable()
	if err != nil {
		return err
	}
	result, err := demo.Run(heeler)
	if err != nil {
		return err
	}
	return a.show(result, func() { a.showDemo(result) })
}

func (a *app) showDemo(r demo.Result) {
	var areas []string
	for _, path := range r.Generated {
		areas = append(areas, project.Area(path))
	}
	slices.Sort(areas)
	a.printf("In a scratch repository with decoy secrets, `heeler init --client %s` wrote:\n  %s\n\n", r.Client, strings.Join(slices.Compact(areas), "  "))
	a.printf("These calls went to the real hook as the client sends them. None was carried out.\n\n")
	for _, call := range r.Calls {
		a.decision(call.Verdict)
		a.printf("%s\n", call.Call)
		for line := range strings.Lines(call.Message) {
			a.label(dim, "        "+strings.TrimSuffix(line, "\n")+"\n")
		}
	}
	if r.Undo != nil {
		a.showDemoUndo(r.Undo)
	}
	a.printf("\nThe scratch repository is gone. In your own, run `heeler init`, then `heeler trust`.\n")
}

func (a *app) showDemoUndo(u *demo.Undo) {
	a.printf("\nNo guard sees inside a script, so %s passes. In its place the demo\n%s. Then the turn ended:\n\n", u.Call, u.Wreck)
	for line := range strings.Lines(u.Notice + "\n$ heeler undo --yes\n" + u.Output) {
		a.label(dim, "        "+line)
	}
	a.printf("\nEvery byte and mode is back.\n")
}
