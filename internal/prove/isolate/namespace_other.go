//go:build !linux

package isolate

import (
	"context"
	"errors"
)

func openRunner(_ context.Context, _ string, plan mountPlan) (*runner, error) {
	return plainRunner(plan)
}

func supervise(string) error { return errors.New("namespaces exist only on Linux") }
