package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/gamut-sim/gamut/pkg/job"
)

const (
	// A wait hears of the end at once. It also looks this often, in case the
	// database could not say.
	waitInterval = 2 * time.Second
	// eventInterval matches how often workers store progress.
	eventInterval = 500 * time.Millisecond
	// keepAliveInterval keeps proxies from closing a quiet event stream.
	keepAliveInterval = 15 * time.Second
)

// follow shows see the job's status, now and at each change or interval, until
// the job ends, the timeout fires or the service closes.
func (s *server) follow(c *call, id string, interval time.Duration, timeout <-chan time.Time, see func(job.Status) error) error {
	c.held = true
	changed, unwatch := s.Store.Watch(id)
	defer unwatch()
	for last := false; ; {
		status, err := s.Store.Job(c.Context(), c.owner, id)
		if err == nil {
			err = see(status)
		}
		if err != nil || last || status.State.Ended() {
			return err
		}
		select {
		case <-changed:
		case <-time.After(interval):
			// The token may have been revoked meanwhile.
			if _, err := s.identify(c); err != nil {
				return err
			}
		case <-timeout:
			last = true
		case <-s.closing:
			last = true
		case <-c.Context().Done():
			return c.Context().Err()
		}
	}
}

// await returns a job's status once it has ended, or when the time is up.
func (s *server) await(c *call, id string, wait time.Duration) (status job.Status, err error) {
	if wait == 0 {
		return s.Store.Job(c.Context(), c.owner, id)
	}
	err = s.follow(c, id, waitInterval, time.After(wait), func(now job.Status) error {
		status = now
		return nil
	})
	return status, err
}

// events streams each new status as a server-sent event. Every event holds the
// whole status, so a client that reconnects has missed nothing that it needs.
func (s *server) events(c *call) error {
	c.w.Header().Set("Content-Type", eventsType)
	c.w.Header().Set("Cache-Control", "no-store")
	c.w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	var previous []byte
	var sent time.Time
	return s.follow(c, c.id(), eventInterval, nil, func(status job.Status) error {
		data, err := json.Marshal(status)
		switch {
		case err != nil:
		case !bytes.Equal(data, previous):
			_, err = fmt.Fprintf(c, "data: %s\n\n", data)
		case time.Since(sent) > keepAliveInterval:
			_, err = fmt.Fprint(c, ": no change\n\n")
		default:
			return nil
		}
		if err != nil {
			return err
		}
		previous, sent = data, time.Now()
		return http.NewResponseController(c.w).Flush()
	})
}
