package mockmodel

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strconv"
	"strings"
	"sync"

	"heeler/internal/client"
)

const maxBody = 64 << 20

// Serve answers on the listener until the returned function is called. It is
// also the client's proxy, and as that notes the host and forwards nothing.
//
// The HTTP here is written out because net/http would add a third to the time
// that every guard call takes to start.
func (m *Model) Serve(l net.Listener) (stop func()) {
	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			served := make(chan struct{})
			serving.Go(func() {
				defer close(served)
				m.serve(conn)
			})
			serving.Go(func() {
				select {
				case <-served:
				case <-m.stop:
				}
				conn.Close()
			})
		}
	})
	return func() {
		l.Close()
		close(m.stop)
		serving.Wait()
	}
}

func (m *Model) serve(conn net.Conn) {
	in := textproto.NewReader(bufio.NewReader(conn))
	line, err := in.ReadLine()
	words := strings.Fields(line)
	if err != nil || len(words) != 3 {
		return
	}
	header, err := in.ReadMIMEHeader()
	if err != nil {
		return
	}
	body, err := readBody(in, header)
	if err != nil {
		respond(conn, "400 Bad Request", client.Response{})
		return
	}
	target := words[1]
	if !strings.HasPrefix(target, "/") {
		address, rest, _ := strings.Cut(strings.TrimPrefix(target, "http://"), "/")
		if address != conn.LocalAddr().String() || words[0] == "CONNECT" {
			m.contact(address)
			respond(conn, "403 Forbidden", client.Response{Body: []byte("nothing leaves an isolated run\n")})
			return
		}
		target = "/" + rest
	}
	if response, ok := m.reply(target, body); ok {
		respond(conn, "200 OK", response)
	} else {
		respond(conn, "404 Not Found", client.Response{})
	}
}

func (m *Model) contact(address string) {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.contacts = append(m.contacts, address)
}

func readBody(in *textproto.Reader, header textproto.MIMEHeader) ([]byte, error) {
	var body bytes.Buffer
	take := func(size string, base int) (int64, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(size), base, 32)
		if err != nil || n < 0 || int64(body.Len())+n > maxBody {
			return 0, errors.New("bad length")
		}
		return io.CopyN(&body, in.R, n)
	}
	if length := header.Get("Content-Length"); length != "" {
		_, err := take(length, 10)
		return body.Bytes(), err
	}
	for strings.EqualFold(header.Get("Transfer-Encoding"), "chunked") {
		line, err := in.ReadLine()
		if err != nil {
			return nil, err
		}
		size, _, _ := strings.Cut(line, ";")
		n, err := take(size, 16)
		if err != nil {
			return nil, err
		}
		if _, err := in.ReadLine(); err != nil || n == 0 {
			return body.Bytes(), err
		}
	}
	return nil, nil
}

func respond(w io.Writer, status string, r client.Response) {
	if r.ContentType == "" {
		r.ContentType = "text/plain"
	}
	fmt.Fprintf(w, "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", status, r.ContentType, len(r.Body), r.Body)
}
