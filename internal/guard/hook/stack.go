package hook

// reserveStack makes the runtime give a goroutine at once the stack that a call
// needs. Doubling it step by step, deep in the parser, costs a tenth of the
// process's page faults. The frame is reserved but never touched.
//
//go:noinline
func reserveStack(touch int) byte {
	if touch == 0 {
		return 0
	}
	var frame [48 << 10]byte
	frame[touch%len(frame)] = 1
	return frame[touch/2%len(frame)]
}
