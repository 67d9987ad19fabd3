// Package bridge lets a Windows program under wine run this machine's git and sh.
// Wine can start a Linux program, but can neither wait for it nor give it a pipe,
// so a stand-in hands its command line and streams to the test, over loopback.
package bridge

import (
	"encoding/gob"
	"io"
	"sync"
)

// AddressFile lies beside the stand-ins, and holds the test's address and key.
const AddressFile = "bridge.txt"

// Request opens a connection.
type Request struct {
	Key, Program, Dir string
	Args, Env         []string
}

// Stream says what a Frame is part of.
type Stream int

// End closes the input in one direction, and carries the exit code in the other.
const (
	In Stream = iota
	Out
	Err
	End
)

// Frame is each message after the request.
type Frame struct {
	Stream Stream
	Data   []byte
	Code   int
}

// Sender writes messages for several goroutines.
type Sender struct {
	mu  sync.Mutex
	out *gob.Encoder
}

// NewSender returns a sender that writes to w.
func NewSender(w io.Writer) *Sender { return &Sender{out: gob.NewEncoder(w)} }

// Send writes a Request or a Frame.
func (s *Sender) Send(message any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.out.Encode(message)
}

// Writer returns one stream as a writer.
func (s *Sender) Writer(stream Stream) io.Writer { return writer{s, stream} }

type writer struct {
	sender *Sender
	stream Stream
}

func (w writer) Write(data []byte) (int, error) {
	return len(data), w.sender.Send(Frame{Stream: w.stream, Data: data})
}

// Receive copies frames to their streams, and returns the code of the last.
func Receive(in *gob.Decoder, streams map[Stream]io.Writer) (int, error) {
	for {
		var frame Frame
		if err := in.Decode(&frame); err != nil || frame.Stream == End {
			return frame.Code, err
		}
		_, _ = streams[frame.Stream].Write(frame.Data) // a reader may have had enough
	}
}
