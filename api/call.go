package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/gamut-sim/gamut/pkg/engine"
)

// stallTimeout is how long a client may go without sending or taking a byte.
const stallTimeout = time.Minute

// call is one request on its way to an answer.
type call struct {
	*http.Request
	w middleware.WrapResponseWriter
	// owner is whose jobs and datasets the request may see.
	owner string
	// held marks a request that was kept open on purpose, and is not timed.
	held bool
	// place is where the request computes, and intake where it holds or passes a
	// large table. A request takes intake first.
	place, intake place
}

// serve wraps a route's handler in all that requests have in common.
func (s *server) serve(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		c := &call{Request: r, w: middleware.NewWrapResponseWriter(w, r.ProtoMajor)}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		err := s.dispatch(route, c)
		begun := c.w.Status() != 0
		if err != nil && !begun {
			s.refuse(c, err)
		}
		method, code := cmp.Or(route.method, "other"), cmp.Or(c.w.Status(), http.StatusOK)
		s.Metrics.Request(method, route.path, code)
		if !c.held {
			s.Metrics.Latency(method, route.path, time.Since(began))
		}
		s.Log.Debug("request", "method", method, "route", route.path, "code", code, "seconds", time.Since(began).Seconds())
		if err != nil && begun {
			// Only a broken connection can tell the client that the answer is not whole.
			panic(http.ErrAbortHandler)
		}
	}
}

func (s *server) dispatch(route route, c *call) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &engine.Panic{Value: value, Stack: debug.Stack()}
		}
	}()
	defer c.intake.leave()
	if err := s.admit(route.access, c); err != nil {
		return err
	}
	if err := route.checkQuery(c); err != nil {
		return err
	}
	return route.handle(s, c)
}

func (c *call) id() string { return chi.URLParam(c.Request, "id") }

// body reads the request's body, within the limit max-body.
func (c *call) body(limit Size) ([]byte, error) {
	return io.ReadAll(c.bodyWithin(limit, "max-body"))
}

// bodyReader gives up on a client that has stalled. Its errors are problems, and last.
type bodyReader struct {
	source     io.Reader
	controller *http.ResponseController
	tooLarge   error
	size       int64
	err        error
}

func (c *call) bodyWithin(limit Size, name string) *bodyReader {
	b := &bodyReader{
		source: http.MaxBytesReader(c.w.Unwrap(), c.Body, int64(limit)), controller: http.NewResponseController(c.w),
		tooLarge: problem(http.StatusRequestEntityTooLarge, "the body is over the limit %s of %v", name, limit),
	}
	if c.ContentLength > int64(limit) {
		b.err = b.tooLarge
	}
	return b
}

func (b *bodyReader) Read(p []byte) (n int, err error) {
	if b.err != nil {
		return 0, b.err
	}
	if err = b.controller.SetReadDeadline(time.Now().Add(stallTimeout)); err == nil {
		n, err = b.source.Read(p)
	}
	b.size += int64(n)
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over:
		b.err = b.tooLarge
	case errors.Is(err, io.EOF):
		// A deadline left behind would cancel a request that is held open.
		b.err = cmp.Or(b.controller.SetReadDeadline(time.Time{}), io.EOF)
	case err != nil:
		b.err = problem(http.StatusBadRequest, "the body could not be read: %v", err)
	}
	return n, b.err
}

// Write writes the answer, and gives up on a client that has stalled.
func (c *call) Write(p []byte) (n int, err error) {
	for controller := http.NewResponseController(c.w); err == nil && n < len(p); {
		if err = controller.SetWriteDeadline(time.Now().Add(stallTimeout)); err == nil {
			var written int
			written, err = c.w.Write(p[n:min(n+64<<10, len(p))])
			n += written
		}
	}
	return n, err
}

func (c *call) begin(status int, contentType string, size int64) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	c.w.WriteHeader(status)
}

func (c *call) send(status int, contentType string, body []byte) error {
	c.begin(status, contentType, int64(len(body)))
	_, err := c.Write(body)
	return err
}

func (c *call) json(status int, value any) error { return c.jsonAs(status, jsonType, value) }

func (c *call) jsonAs(status int, contentType string, value any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // keeps an expression's < and && legible
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return c.send(status, contentType, body.Bytes())
}

// The media types that the API speaks.
const (
	jsonType    = "application/json"
	yamlType    = "application/yaml"
	problemType = "application/problem+json"
	csvType     = "text/csv"
	eventsType  = "text/event-stream"
	textType    = "text/plain"
	bytesType   = "application/octet-stream"
	utf8        = "; charset=utf-8"
)
