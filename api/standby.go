package api

import (
	"encoding/json"
	"net/http"
	"sync/atomic"
)

// Standby stands in for a handler while the process waits for its database. It
// says that the process is alive, and answers all else with 503. The zero value
// is ready to use.
type Standby struct{ handler atomic.Pointer[http.Handler] }

// HandOver passes all further requests to handler.
func (s *Standby) HandOver(handler http.Handler) { s.handler.Store(&handler) }

func (s *Standby) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := s.handler.Load(); handler != nil {
		(*handler).ServeHTTP(w, r)
	} else if r.URL.Path != "/healthz" {
		w.Header().Set("Content-Type", problemType)
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(errNoDatabase.Status)
		_ = json.NewEncoder(w).Encode(errNoDatabase) // a client that has gone cannot be told
	}
}
