package mockmodel

import (
	"io"
	"net"
	"net/http"
	"time"
)

const maxBody = 64 << 20

// Serve answers on the listener until the returned function is called. It is
// also the client's proxy, and as that notes the host and forwards nothing.
func (m *Model) Serve(l net.Listener) (stop func()) {
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect || r.URL.IsAbs() && r.URL.Host != l.Addr().String() {
			m.mu.Lock()
			m.contacts = append(m.contacts, r.URL.Hostname())
			m.mu.Unlock()
			http.Error(w, "nothing leaves an isolated run", http.StatusForbidden)
		} else if body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if req, respond := m.memory.parse(r.URL.Path, body); req == nil {
			http.NotFound(w, r)
		} else {
			w.Header().Set("Content-Type", map[bool]string{true: "text/event-stream", false: "application/json"}[req.stream])
			_, _ = w.Write(respond(req, m.reply(req))) // a client that has left shows in the transcript
		}
	})}
	go func() { _ = server.Serve(l) }()
	return func() {
		close(m.stop)
		server.Close()
	}
}
