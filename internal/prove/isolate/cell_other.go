//go:build !linux

package isolate

import (
	"context"
	"errors"
)

func openCell(_ context.Context, _ string, plan cellPlan) (*cell, error) { return openRoom(plan) }

func keepCell(string) error { return errors.New("namespaces exist only on Linux") }
