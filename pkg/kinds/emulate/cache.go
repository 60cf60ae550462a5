package emulate

import (
	"context"
	"slices"
	"sync"

	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/job"
	"github.com/gamut-sim/gamut/pkg/kind"
)

// Cache keeps the emulators that were last used, ready to predict. It knows them
// by their jobs' ids, so its caller must check who may use one. It is safe for concurrent use.
type Cache struct {
	// Bytes bounds the memory that it keeps. A larger emulator is factorised at
	// each call, an output at a time.
	Bytes int64

	mu   sync.Mutex
	kept []cached // the last used first
}

type cached struct {
	id       string
	emulator *emulator.Emulator
	bytes    int64
}

// open returns the emulator of a job.
func (c *Cache) open(ctx context.Context, id string, files job.Files) (*emulator.Emulator, error) {
	if e := c.use(cached{id: id}); e != nil {
		return e, nil
	}
	e, err := kind.ReadEmulator(files)
	if err != nil {
		return nil, err
	}
	bytes := e.PreparedBytes() + int64(len(e.Proposal))*2
	if bytes > c.Bytes {
		return e, nil
	}
	if err := e.Prepare(ctx); err != nil {
		return nil, err
	}
	return c.use(cached{id, e, bytes}), nil
}

// use puts first the entry with an id, or else the one given if it has an
// emulator, and drops those that no longer fit. It returns its emulator.
func (c *Cache) use(entry cached) *emulator.Emulator {
	const most = 64 // small ones cost more than their numbers
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.kept, func(other cached) bool { return other.id == entry.id }); at >= 0 {
		entry = c.kept[at]
		c.kept = slices.Delete(c.kept, at, at+1)
	} else if entry.emulator == nil {
		return nil
	}
	c.kept = slices.Insert(c.kept, 0, entry)
	room := c.Bytes
	for i, other := range c.kept {
		if room -= other.bytes; room < 0 || i == most {
			c.kept = slices.Delete(c.kept, i, len(c.kept))
			break
		}
	}
	return entry.emulator
}
