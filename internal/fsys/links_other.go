//go:build !linux

package fsys

func linkless(string) bool { return false }
