// Standin is git.exe and sh.exe under wine. It has the test run the Linux program
// of its own name.
package main

import (
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"heeler/tools/wine/bridge"
)

func main() {
	code, err := relay()
	if err != nil {
		fmt.Fprintln(os.Stderr, "stand-in:", err)
		code = 128
	}
	os.Exit(code)
}

func relay() (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	note, err := os.ReadFile(filepath.Join(filepath.Dir(self), bridge.AddressFile))
	if err != nil {
		return 0, err
	}
	dir, err := os.Getwd()
	if err != nil {
		return 0, err
	}
	address, key, _ := strings.Cut(string(note), " ")
	conn, err := net.Dial("tcp", address) //nolint:gosec // the test's own listener
	if err != nil {
		return 0, err
	}
	out := bridge.NewSender(conn)
	program := strings.TrimSuffix(filepath.Base(self), ".exe")
	if err := out.Send(bridge.Request{Key: key, Program: program, Dir: dir, Args: os.Args[1:], Env: os.Environ()}); err != nil {
		return 0, err
	}
	go func() {
		_, _ = io.Copy(out.Writer(bridge.In), os.Stdin)
		_ = out.Send(bridge.Frame{Stream: bridge.End})
	}()
	return bridge.Receive(gob.NewDecoder(conn), map[bridge.Stream]io.Writer{bridge.Out: os.Stdout, bridge.Err: os.Stderr})
}
