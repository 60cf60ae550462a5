// Package apitest runs the whole service within a test: the API, a worker and a
// database of the test's own. The test binary must call [pgtest.Run]:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }
package apitest

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/postgres/pgtest"
	"github.com/gamut-sim/gamut/internal/store"
	"github.com/gamut-sim/gamut/internal/worker"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/job"
)

// Service is a running service, which stops when its test ends.
type Service struct {
	URL string
	// Client sends no token.
	Client   *client.Client
	Store    *store.Store
	Database *pgtest.Database

	config api.Config
}

// Start runs the API and one worker.
func Start(t testing.TB) *Service {
	t.Helper()
	s := StartAPI(t, func(*api.Config) {})
	s.StartWorker(t, worker.Defaults())
	return s
}

// StartAPI runs the API alone, on loopback with the default limits unless
// adjust changes that. Its jobs stay queued until a worker is started.
func StartAPI(t testing.TB, adjust func(*api.Config)) *Service {
	t.Helper()
	return StartOn(t, pgtest.New(t), adjust)
}

// StartOn is [StartAPI] on a database that may already hold something.
func StartOn(t testing.TB, database *pgtest.Database, adjust func(*api.Config)) *Service {
	t.Helper()
	s := &Service{Database: database}
	log := slog.New(slog.NewTextHandler(t.Output(), nil))
	var err error
	if s.Store, err = store.Open(t.Context(), s.Database.URL, "", log); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Store.Close)
	s.config = api.Config{Store: s.Store, Metrics: metrics.New(s.Store.Backlog), Log: log, Limits: api.DefaultLimits(), Loopback: true}
	adjust(&s.config)
	server := httptest.NewServer(api.New(t.Context(), s.config))
	t.Cleanup(server.Close)
	s.URL, s.Client = server.URL, client.New(server.URL, "")
	return s
}

// StartWorker adds a worker. stop returns once it has handed its jobs back.
func (s *Service) StartWorker(t testing.TB, config worker.Config) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := worker.New(config, s.Store, s.config.Metrics, s.config.Log).Run(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// Token makes a token for owner. From then on every request needs one.
func (s *Service) Token(t testing.TB, owner string) string {
	t.Helper()
	_, secret, err := s.Store.CreateToken(t.Context(), owner)
	if err != nil {
		t.Fatal(err)
	}
	return secret
}

// Run submits a spec without a token, and returns the id of its job once that
// has succeeded.
func (s *Service) Run(t testing.TB, spec string) string {
	t.Helper()
	status, err := s.Client.Submit(t.Context(), []byte(spec), client.SubmitOptions{})
	if err == nil {
		status, err = s.Client.Wait(t.Context(), status.ID)
	}
	if err != nil || status.State != job.Succeeded {
		t.Fatalf("the job is %q: %s %v", status.State, status.Error, err)
	}
	return status.ID
}
