package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"heeler/internal/guard/state"
	"heeler/internal/project/audit"
)

func (a *app) modeCommand() *cobra.Command {
	var length time.Duration
	cmd := &cobra.Command{
		Use:   "mode [analyse|plan|none]",
		Short: "Limit what agents may write, for a while",
		Long: "In mode analyse agents write nothing, and in mode plan only to " + state.PlansDir + "/. A mode holds in this checkout\n" +
			"for at most 8 hours. Without a mode, shows the one in force.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && cmd.Flags().Changed("for") {
				return usageError{errors.New("name the mode: analyse or plan")}
			}
			s, err := store()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				mode, err := state.ParseMode(args[0])
				if err == nil {
					_, err = s.SetMode(mode, a.now, length)
				}
				if err != nil {
					return err
				}
			}
			return a.showMode(s.Snapshot(a.now))
		},
	}
	cmd.Flags().DurationVar(&length, "for", state.MaxDuration, "how long it lasts, such as 30m or 2h")
	return cmd
}

func (a *app) showMode(s state.Snapshot) error {
	if a.format == "json" {
		return a.json(struct {
			Mode    state.Mode `json:"mode"`
			Expires time.Time  `json:"expires,omitzero"`
			Damaged bool       `json:"damaged,omitempty"`
		}{s.Mode, s.ModeExpires, s.ModeDamage != nil})
	}
	a.printf("%s\n", audit.ModeLine(s, a.now))
	return nil
}
