// Package api is the REST interface of the service. One table, in routes.go,
// both routes requests and writes openapi.yaml.
package api

//go:generate go run ./internal/generate ../openapi.yaml

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/pkg/kinds/emulate"
)

// Config is what the API stands on.
type Config struct {
	Store   *store.Store
	Metrics *metrics.Metrics
	Log     *slog.Logger
	Limits  Limits
	// Loopback says that only this machine can connect. Only then may a request
	// go without a token, and only until the first token is made.
	Loopback bool
}

// cachedEmulatorBytes holds the largest emulator of one output that is fitted by default.
const cachedEmulatorBytes = 256 << 20

type server struct {
	Config
	owners      owners
	crossOrigin http.CrossOriginProtection
	gates       gates
	emulators   *emulate.Cache
	// closing ends the requests that are held open.
	closing <-chan struct{}
}

// New returns the API's handler. When ctx ends, waits and event streams return,
// so that the HTTP server can shut down.
func New(ctx context.Context, config Config) http.Handler {
	s := &server{Config: config, gates: newGates(), emulators: &emulate.Cache{Bytes: cachedEmulatorBytes}, closing: ctx.Done()}
	router := chi.NewRouter()
	router.Use(middleware.GetHead)
	for _, route := range append(routes(), pageRoutes()...) {
		router.Method(route.method, route.path, s.serve(route))
	}
	router.NotFound(s.serve(route{path: "other", access: anyone, handle: (*server).notFound}))
	router.MethodNotAllowed(s.serve(route{path: "other", access: anyone, handle: (*server).wrongMethod}))
	return router
}

// Operations returns the handler of the metrics port: the probes and the
// metrics, for anyone who can reach it.
func Operations(config Config) http.Handler {
	s := &server{Config: config}
	router := chi.NewRouter()
	for _, route := range probes() {
		router.Method(route.method, route.path, s.serve(route))
	}
	router.Method(http.MethodGet, "/metrics", config.Metrics.Handler())
	return router
}
