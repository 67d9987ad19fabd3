package checkpoint

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"
)

// This file holds what restoring shares with checkpoints.

// Stamp sums up what the system says of a file or folder, through any link, so that
// an equal stamp means that it is unchanged. Zero vouches for nothing.
func Stamp(name string, now time.Time) uint64 {
	return stampWith(statusOf, name, now)
}

// Stamps lends Stamp for paths from a folder, which is faster where there are many.
func Stamps(dir string, now time.Time, use func(stamp func(rel string) uint64)) {
	statusesIn(dir, func(ask func(string) (status, error)) {
		use(func(rel string) uint64 { return stampWith(ask, rel, now) })
	})
}

// missingStamp is that of what cannot be found.
const missingStamp = 1

func stampWith(ask func(string) (status, error), name string, now time.Time) uint64 {
	info, err := ask(name)
	if err != nil {
		return missingStamp
	}
	return info.stamp(now)
}

// LastChange returns when a file or folder last changed.
func LastChange(name string) (time.Time, error) {
	info, err := statusOf(name)
	return time.Unix(0, info.changed), err
}

// Dependencies reports whether a folder's name always means what a tool fetches or makes.
func Dependencies(name string) bool { return dependencyFolder(name) }

// BuildOutput reports whether a path from the root means that once git ignores it.
func BuildOutput(rel string, isDir bool) bool {
	folders := strings.Split(rel, "/")
	if !isDir {
		folders = folders[:len(folders)-1]
	}
	return !isDir && buildExtension(path.Ext(rel)) ||
		slices.ContainsFunc(folders, func(name string) bool { return dependencyFolder(name) || buildFolder(name) })
}

// Look stores the working tree as it is, without making a checkpoint of it. What
// no checkpoint holds lasts until a later look is followed by a pruning.
func (s *Store) Look(ctx context.Context) (tree Object, err error) {
	err = s.locked(ctx, func() error {
		root, err := s.snapshot(ctx)
		if err == nil {
			tree = root.Object
		}
		return err
	})
	return tree, err
}
