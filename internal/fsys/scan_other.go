//go:build !linux

package fsys

func scanOS(dir string, keep func(name string) bool) Listing { return scan(OS{}, dir, keep) }
