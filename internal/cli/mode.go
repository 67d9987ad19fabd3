package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/guard/state"
	"heeler/internal/match"
	"heeler/internal/project/audit"
)

func (a *app) modeCommand() *cobra.Command {
	var length time.Duration
	var paths []string
	cmd := &cobra.Command{
		Use:   "mode [analyse|plan|change|tests|docs|none]",
		Short: "Limit what agents may write, for a while",
		Long: "In mode analyse agents write nothing, and in mode plan only to " + state.PlansDir + "/. Under a version 2 policy,\n" +
			"tests and docs open the policy's test_paths and doc_paths, and change the project; --path names other\n" +
			"paths in their place. A mode holds in this checkout for at most 8 hours. Without a mode, shows the one in force.",
		Example: "  heeler mode tests --for 2h\n  heeler mode change --path src/billing/ --path CHANGELOG.md",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && (cmd.Flags().Changed("for") || len(paths) > 0) {
				return usageError{errors.New("name the mode: analyse, plan, change, tests or docs")}
			}
			s, err := store()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				mode, err := state.ParseMode(args[0])
				if err == nil && mode.HasPaths() {
					err = checkModePaths(mode, paths)
				}
				if err == nil {
					_, err = s.SetMode(mode, a.now, length, paths...)
				}
				if err != nil {
					return err
				}
			}
			return a.showMode(s.Snapshot(a.now))
		},
	}
	cmd.Flags().DurationVar(&length, "for", state.MaxDuration, "how long it lasts, such as 30m or 2h")
	cmd.Flags().StringArrayVar(&paths, "path", nil, "a path `PATTERN` from the project root that may be written; repeat for more")
	return cmd
}

func checkModePaths(mode state.Mode, paths []string) error {
	in, w, err := guarded()
	if err != nil {
		return err
	}
	// A mode only tightens, so a broken policy is no reason to refuse one.
	if p := in.Sources()[0].Policy; p != nil && p.Version == 1 {
		return fmt.Errorf("mode %s needs policy version 2; run `heeler upgrade` first", mode)
	}
	for _, pattern := range paths {
		err := match.CheckPath(pattern)
		if strings.HasPrefix(filepath.ToSlash(pattern), filepath.ToSlash(w.Root)+"/") {
			err = errors.New("it is an absolute path; start from the project root")
		}
		if err != nil {
			return fmt.Errorf("--path %q can never match: %w", pattern, err)
		}
	}
	return nil
}

func (a *app) showMode(s state.Snapshot) error {
	if a.format == "json" {
		return a.json(struct {
			Mode    state.Mode `json:"mode"`
			Paths   []string   `json:"paths,omitempty"`
			Expires time.Time  `json:"expires,omitzero"`
			Damaged bool       `json:"damaged,omitempty"`
		}{s.Mode, s.ModePaths, s.ModeExpires, s.ModeDamage != nil})
	}
	a.printf("%s\n", audit.ModeLine(s, a.now))
	return nil
}
