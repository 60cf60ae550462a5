package service

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// Cost is what one operation took of the machine. Times are zero on a system
// without /proc.
type Cost struct {
	// Gamut and PostgreSQL are CPU times.
	Gamut, PostgreSQL time.Duration
	// Commits counts the transactions that wrote.
	Commits float64
}

// spent returns the cost of all that the service has done so far.
func (b *bench) spent(ctx context.Context) (Cost, error) {
	var c Cost
	err := b.database.QueryRow(ctx, `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float8`).Scan(&c.Commits)
	if err != nil {
		return c, err
	}
	postmaster, err := postmasterID(b.data)
	all, _ := procfs.AllProcs() // there are none without /proc
	for _, p := range all {
		stat, err := p.Stat()
		switch {
		case err != nil: // it has just ended
		case p.PID == b.service.Pid:
			c.Gamut = ticks(stat.UTime + stat.STime)
		case p.PID == postmaster, stat.PPID == postmaster:
			c.PostgreSQL += ticks(stat.UTime + stat.STime + uint(stat.CUTime+stat.CSTime))
		}
	}
	return c, err
}

func ticks(n uint) time.Duration { return time.Duration(n) * 10 * time.Millisecond }

// costed measures a load and what each of its operations cost.
func (b *bench) costed(ctx context.Context, run func() (Timing, error)) (Timing, Cost, error) {
	before, err := b.spent(ctx)
	if err != nil {
		return Timing{}, Cost{}, err
	}
	t, err := run()
	if err != nil {
		return t, Cost{}, err
	}
	after, err := b.spent(ctx)
	n := time.Duration(t.Count)
	return t, Cost{(after.Gamut - before.Gamut) / n, (after.PostgreSQL - before.PostgreSQL) / n, (after.Commits - before.Commits) / float64(n)}, err
}

// resident returns the service's memory in bytes, or 0 without /proc.
func (b *bench) resident() int {
	p, err := procfs.NewProc(b.service.Pid)
	if err != nil {
		return 0
	}
	stat, _ := p.Stat() // zero will do if it has ended
	return stat.ResidentMemory()
}

// postmasterID returns the process id of the private PostgreSQL in data.
func postmasterID(data string) (int, error) {
	text, err := os.ReadFile(filepath.Join(data, "postgres", "data", "postmaster.pid"))
	if err != nil {
		return 0, err
	}
	first, _, _ := strings.Cut(string(text), "\n")
	return strconv.Atoi(strings.TrimSpace(first))
}
