package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/job"
)

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestAStaleWorkerWritesNothing(t *testing.T) {
	f, ctx := open(t), t.Context()
	id := f.submit(anySpec)
	stale := f.claim(id)
	checkpoint := noise(1, 2*partSize+5)
	f.check(stale.Save(ctx, []byte("an older one")))
	f.check(stale.Save(ctx, checkpoint))
	// It got as far as a part of its files.
	var begun parts
	begun.add("big", 0, []byte("stale"))
	f.check(stale.writeFiles(ctx, `SELECT id FROM jobs WHERE `+held, begun))
	f.lapse(id)
	fresh := f.claim(id)

	_, renewal := stale.Renew(ctx, driver.Progress{})
	for write, err := range map[string]error{
		"renew":   renewal,
		"save":    stale.Save(ctx, noise(2, partSize+1)),
		"release": stale.Release(ctx, Return{Queue: Long}),
		"wait":    stale.Wait(ctx, driver.Progress{}),
		"finish":  stale.Finish(ctx, Ending{State: job.Failed, Files: map[string][]byte{"stale": {1}}}),
	} {
		if !errors.Is(err, ErrLeaseLost) {
			t.Errorf("a stale %s gave %v", write, err)
		}
	}
	if got, err := fresh.Load(ctx); err != nil || !bytes.Equal(got, checkpoint) || f.count("checkpoints") != 3 {
		t.Errorf("the checkpoint has %d bytes, %v", len(got), err)
	}

	files := map[string][]byte{"big": noise(3, 2*partSize), "empty": nil, "small": {0, 255}}
	f.check(fresh.Finish(ctx, Ending{State: job.Succeeded, Files: files}))
	if err := fresh.Finish(ctx, Ending{State: job.Failed}); !errors.Is(err, ErrLeaseLost) {
		t.Errorf("a second ending gave %v", err)
	}
	f.want(id, job.Succeeded)
	read, err := f.Files(ctx, LocalOwner, id, nil)
	f.check(err)
	for name, want := range files {
		if got, err := read(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s has %d bytes of %d, %v", name, len(got), len(want), err)
		}
	}
	if parts, checkpoints := f.count("files"), f.count("checkpoints"); parts != 4 || checkpoints != 0 {
		t.Errorf("%d parts of files and %d of checkpoints remain", parts, checkpoints)
	}
}

func TestAJobThatKeepsLosingItsWorkerFails(t *testing.T) {
	f := open(t)
	id := f.submit(anySpec)
	lose := func(times int) {
		for range times {
			f.claim(id)
			f.lapse(id)
		}
	}
	lose(MaxLapses - 1)
	f.check(f.claim(id).Save(t.Context(), []byte("progress clears its record")))
	f.lapse(id)
	lose(MaxLapses - 2)
	f.want(id, job.Queued)
	lose(1)
	if status := f.want(id, job.Failed); !strings.Contains(status.Error, "worker died") {
		t.Errorf("the error is %q", status.Error)
	}
	if n := f.count("river_job"); n != 0 {
		t.Errorf("%d tickets of dead workers remain", n)
	}
}

func TestATicketLostBeforeItsClaimIsReplaced(t *testing.T) {
	f := open(t)
	lost, alive := f.submit(anySpec), f.submit(anySpec)
	f.take(lost)
	f.claim(alive)
	if rescue := f.lapse(lost); len(rescue.Requeued)+len(rescue.Failed) > 0 {
		t.Errorf("no lease ran out, but got %+v", rescue)
	}
	f.claim(lost)
	if status := f.want(alive, job.Running); status.Starts != 1 || f.count("river_job") != 2 {
		t.Errorf("the live job was disturbed: %+v", status)
	}
}

func TestAWakeIsNeverLost(t *testing.T) {
	f, ctx := open(t), t.Context()
	id := f.submit(anySpec)
	changed, unwatch := f.Watch(id)
	defer unwatch()
	for range 30 {
		lease := f.claim(id)
		var race errgroup.Group
		race.Go(func() error { return lease.Wait(ctx, driver.Progress{}) })
		race.Go(func() error { return f.Wake(ctx, id) })
		f.check(race.Wait())
		f.want(id, job.Queued)
	}
	f.check(f.Wake(ctx, id)) // the claim that follows sees whatever this was for
	f.check(f.claim(id).Wait(ctx, driver.Progress{}))
	f.want(id, job.Waiting)
	select {
	case <-changed:
	case <-time.After(time.Minute):
		t.Error("the wait was not announced")
	}
	f.lapse(id)
	f.want(id, job.Waiting)
}

func TestCancelLeavesAResultToAWorkerOnlyIfThereIsProgress(t *testing.T) {
	f, ctx := open(t), t.Context()
	cancel := func(id string) {
		_, err := f.Cancel(ctx, LocalOwner, id)
		f.check(err)
	}
	fresh := f.submit(anySpec)
	cancel(fresh)
	f.want(fresh, job.Cancelled)
	queued, ticket := f.take(fresh)
	if _, err := f.Claim(ctx, queued, ticket, time.Hour); !errors.Is(err, ErrNotFound) {
		t.Errorf("a claim of a cancelled job gave %v", err)
	}

	begun := f.submit(anySpec)
	lease := f.claim(begun)
	f.check(lease.Save(ctx, []byte("best so far")))
	f.check(lease.Wait(ctx, driver.Progress{}))
	f.exec(`UPDATE jobs SET lane = 'long', priority = 3`)
	cancel(begun)
	cancel(begun)
	if f.count("river_job WHERE state = 'available' AND queue = 'short'") != 1 || !f.claim(begun).Cancelling {
		t.Error("the job did not go to the short queue as cancelled")
	}
}

func TestAnyTextCanBeAnErrorOrAPhase(t *testing.T) {
	f := open(t)
	id := f.submit(anySpec)
	f.check(f.claim(id).Finish(t.Context(), Ending{State: job.Failed, Error: "a\x00b\xffc", Progress: driver.Progress{Phase: "\x00"}}))
	if status := f.want(id, job.Failed); status.Error != "a\uFFFDb\uFFFDc" || status.Progress.Phase != "\x00" {
		t.Errorf("got %+v", status)
	}
}
