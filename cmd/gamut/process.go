package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/api"
	"github.com/gamut-sim/gamut/internal/metrics"
	"github.com/gamut-sim/gamut/internal/worker"
)

// process is what serve and worker share: a database, a log, a worker and a
// metrics port.
type process struct {
	database      databaseFlags
	logging       logFlags
	worker        worker.Config
	metricsListen string

	url   string
	log   *slog.Logger
	ports []*port
}

func (p *process) register(flags *pflag.FlagSet) {
	p.database.register(flags)
	p.logging.register(flags)
	p.worker = worker.Defaults()
	w := &p.worker
	flags.StringVar(&p.metricsListen, "metrics-listen", "", "an `address` of their own for the metrics and probes, which need no token")
	flags.IntVar(&w.Jobs, "jobs", w.Jobs, "long jobs to run at once; short and new ones have slots of their own")
	flags.Var((*api.Size)(&w.Memory), "memory", "the memory that the running jobs may plan to use")
	flags.DurationVar(&w.Lease, "lease", w.Lease, "how long a silent worker keeps its jobs")
	flags.DurationVar(&w.Turn, "turn", w.Turn, "how long a long job runs before it makes way for a waiting one")
	flags.DurationVar(&w.Retention, "retention", 0, "delete ended jobs and datasets at this age, such as 720h (default never)")
}

func (p *process) prepare() (err error) {
	switch w := p.worker; {
	case w.Jobs < 0 || w.Jobs > 1000:
		return errors.New("--jobs must be from 0 to 1000")
	case w.Lease < time.Second:
		return errors.New("--lease must be at least 1s")
	case w.Turn < 0 || w.Retention < 0:
		return errors.New("--turn and --retention cannot be negative")
	case w.Retention > 0 && w.Jobs == 0:
		return errors.New("workers apply --retention, so set it on them and not with --jobs 0")
	}
	if p.log, err = p.logging.logger(); err == nil {
		p.url, err = p.database.url()
	}
	return err
}

// listen opens a port for run to serve. The caller closes it.
func (p *process) listen(address string) (*port, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	opened := &port{Listener: listener}
	p.ports = append(p.ports, opened)
	return opened, nil
}

// run works until ctx ends. more adds the command's own parts to the group.
func (p *process) run(ctx context.Context, more func(context.Context, *errgroup.Group, api.Config) error) (err error) {
	p.worker.ShareCores()
	var operations *port
	if p.metricsListen != "" {
		if operations, err = p.listen(p.metricsListen); err != nil {
			return err
		}
		defer operations.Close()
		p.log.Info("serving metrics", "url", operations.url())
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	// Requests wait out an ordinary start, and are refused only if the database is down.
	answer := sync.OnceFunc(func() {
		for _, port := range p.ports {
			serveHTTP(ctx, group, port, port, p.log)
		}
	})
	db, err := p.database.open(ctx, p.url, p.log, answer)
	if err != nil {
		stop()
		return errors.Join(err, group.Wait())
	}
	defer db.Close()
	config := api.Config{Store: db, Metrics: metrics.New(db.Backlog), Log: p.log}
	if operations != nil {
		operations.HandOver(api.Operations(config))
	}
	group.Go(func() error {
		defer answer()
		return more(ctx, group, config)
	})
	if p.worker.Jobs > 0 {
		p.log.Info("working", "jobs", p.worker.Jobs, "memory", api.Size(p.worker.Memory).String())
		group.Go(func() error { return worker.New(p.worker, db, config.Metrics, p.log).Run(ctx) })
	}
	defer p.log.Info("stopped")
	return group.Wait()
}

// port is an address that answers with 503 until it is handed over.
type port struct {
	net.Listener
	api.Standby
}

func (p *port) url() string { return "http://" + p.Addr().String() }

// serveHTTP answers on listener until ctx ends, and then gives the requests
// under way a few seconds to finish.
func serveHTTP(ctx context.Context, group *errgroup.Group, listener net.Listener, handler http.Handler, log *slog.Logger) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		if server.Shutdown(grace) != nil {
			return server.Close()
		}
		return nil
	})
}
