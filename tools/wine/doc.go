// Package wine runs the tests of the Windows build on Linux, under Debian's wine. It
// holds only that test, which makes a scratch Windows and hands it to `go test -exec`.
//
//	go test ./tools/wine
//	go test ./tools/wine -v -args -windows '-run TestScripts/undo ./cmd/heeler'
package wine
