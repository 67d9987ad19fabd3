//go:build !linux && !darwin

package confine

import (
	"errors"
	"runtime"
)

// Main has nothing to do here, where no entry script is written.
func Main([]string) int { return 2 }

// Try reports why this machine cannot confine a call.
func Try() error { return errors.New("Heeler cannot confine a call on " + runtime.GOOS) } //nolint:revive,staticcheck // a name
