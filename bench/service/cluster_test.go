//go:build unix

package service

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gamut-sim/gamut/internal/postgres"
	"github.com/gamut-sim/gamut/pkg/client"
	"github.com/gamut-sim/gamut/pkg/engine"
	"github.com/gamut-sim/gamut/pkg/job"
)

// cluster is an API with its private PostgreSQL and three workers, each a
// process that the test started.
type cluster struct {
	t              *testing.T
	lease          time.Duration
	data, database string
	client         *client.Client
	workers        [3]*process
	frozen         [3]sync.WaitGroup

	// begun maps a job's id to the worker that last started it.
	begun sync.Map
	// undisturbed holds the output of each spec when it is left alone.
	undisturbed map[string]*engine.Output
}

func newCluster(t *testing.T, lease time.Duration) *cluster {
	c := &cluster{t: t, lease: lease, data: t.TempDir(), undisturbed: map[string]*engine.Output{}}
	api := c.start("", "serving the API", func(entry) {}, "serve", "--listen", "127.0.0.1:0", "--jobs", "0", "--data", c.data)
	c.client = client.New(api.url, "")
	c.client.Patience = time.Minute
	var err error
	c.database, err = postgres.URL(c.data)
	c.check(err)
	// The audit commits with the change that it records, whoever dies when.
	_, err = c.connect().Exec(t.Context(), `
		CREATE TABLE audit (ended boolean);
		CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS
			'BEGIN INSERT INTO audit VALUES (NEW.finished_at IS NOT NULL); RETURN NULL; END';
		CREATE TRIGGER audit AFTER UPDATE ON jobs FOR EACH ROW
			WHEN (NEW.finished_at IS NOT NULL OR NEW.epoch > OLD.epoch AND NEW.checkpoint > 0) EXECUTE FUNCTION audit()`)
	c.check(err)
	for i := range c.workers {
		c.startWorker(i)
	}
	return c
}

func (c *cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) connect() *pgx.Conn {
	conn, err := pgx.Connect(c.t.Context(), c.database)
	c.check(err)
	c.t.Cleanup(func() { conn.Close(context.WithoutCancel(c.t.Context())) })
	return conn
}

func (c *cluster) start(database, ready string, see func(entry), args ...string) *process {
	p, err := start(context.WithoutCancel(c.t.Context()), binary, database, ready, see, args...)
	c.check(err)
	c.t.Cleanup(p.stop)
	return p
}

func (c *cluster) startWorker(i int) {
	c.workers[i] = c.start(c.database, "working", func(e entry) {
		if e.Msg == "job started" {
			c.begun.Store(e.Job, i)
		}
		if !strings.HasPrefix(e.line, "{") {
			c.t.Errorf("worker %d failed: %s", i, e.line)
		}
	}, "worker", "--jobs", "1", "--lease", c.lease.String(), "--turn", "2s", "--log-level", "debug")
}

// verify waits for a job, which must succeed with the files of an undisturbed run.
func (c *cluster) verify(id, spec string) job.Status {
	ctx := c.t.Context()
	status, err := c.client.Wait(ctx, id)
	if err != nil || status.State != job.Succeeded {
		c.t.Fatalf("job %s is %s: %s %v\n%.200s", id, status.State, status.Error, err, spec)
	}
	if c.undisturbed[spec] == nil {
		c.undisturbed[spec], err = engine.Run(ctx, []byte(spec), engine.Inputs{}, engine.Env{})
		c.check(err)
	}
	for name, want := range c.undisturbed[spec].Files {
		if got, err := c.client.File(ctx, id, name); err != nil || !bytes.Equal(got, want) {
			c.t.Errorf("%s of job %s differs after %d starts: %v\n%.200s", name, id, status.Starts, err, spec)
		}
	}
	return status
}

// workerOf waits for a job to start, and returns the worker that has it.
func (c *cluster) workerOf(id string) int {
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(time.Millisecond) {
		if i, ok := c.begun.Load(id); ok {
			return i.(int)
		}
	}
	c.t.Fatalf("job %s never started", id)
	return 0
}

// signal hits a worker that is not frozen.
func (c *cluster) signal(i int, signal syscall.Signal) {
	c.frozen[i].Wait()
	c.check(c.workers[i].Signal(signal))
}

func (c *cluster) kill(i int) {
	c.signal(i, syscall.SIGKILL)
	<-c.workers[i].exited
	c.startWorker(i)
}

func (c *cluster) terminate(i int) {
	c.signal(i, syscall.SIGTERM)
	<-c.workers[i].exited
	c.startWorker(i)
}

// freeze stops a worker for longer than its leases last.
func (c *cluster) freeze(i int) {
	c.signal(i, syscall.SIGSTOP)
	worker := c.workers[i]
	c.frozen[i].Go(func() {
		time.Sleep(2 * c.lease)
		if err := worker.Signal(syscall.SIGCONT); err != nil {
			c.t.Error(err)
		}
	})
	c.t.Cleanup(c.frozen[i].Wait)
}

// crashDatabase stops PostgreSQL with no shutdown, so that it must recover from
// its log. The API's process starts it again.
func (c *cluster) crashDatabase() {
	c.check(c.client.Ready(c.t.Context()))
	postmaster, err := postmasterID(c.data)
	c.check(err)
	c.check(syscall.Kill(postmaster, syscall.SIGQUIT))
}
