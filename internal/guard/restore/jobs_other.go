//go:build !linux && !darwin

package restore

// Here processes are not listed, so only a call's text shows a job.

func now() origin { return origin{} }

func find(int) (process, bool) { return process{}, false }

func since(origin) []process { return nil }

func worksIn(process, string) bool { return false }
