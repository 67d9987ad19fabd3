package policy

// Undo is the [undo] table: whether checkpoints are taken, and their bounds.
type Undo struct {
	Enabled    bool `toml:"enabled"`
	KeepDays   int  `toml:"keep_days"`
	MaxTotalMB int  `toml:"max_total_mb"`
	MaxFileMB  int  `toml:"max_file_mb"`
}

// DefaultUndo returns what holds for a version 2 policy without the table.
func DefaultUndo() Undo { return Undo{Enabled: true, KeepDays: 14, MaxTotalMB: 1024, MaxFileMB: 50} }
