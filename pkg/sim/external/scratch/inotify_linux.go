package scratch

import (
	"encoding/binary"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	writes = unix.IN_MODIFY | unix.IN_MOVED_TO | unix.IN_CREATE
	// A file that is renamed is handed on, as if it were read.
	reads = unix.IN_ACCESS | unix.IN_CLOSE_NOWRITE | unix.IN_MOVED_FROM
	// drainInterval keeps the kernel's queue from filling during a long run.
	drainInterval = 50 * time.Millisecond
)

// inotify is told of each write and read by the kernel. It is used directly
// because Used must have every event so far, and portable libraries give no reads.
type inotify struct {
	area Area
	fd   int
	stop chan struct{}
	done sync.WaitGroup

	mu            sync.Mutex
	folders       map[uint32]string
	written, used map[string]bool
	buffer        [32 << 10]byte
}

// newInotify returns nil if the system has no watches to spare.
func newInotify(a Area) Monitor {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	m := &inotify{area: a, fd: fd, stop: make(chan struct{}), folders: map[uint32]string{}, written: map[string]bool{}, used: map[string]bool{}}
	for _, folder := range a.list() {
		if m.add(folder) == unix.ENOSPC { //nolint:errorlint // a system call's error is not wrapped
			m.Close()
			return nil
		}
	}
	m.done.Go(func() {
		for tick := time.Tick(drainInterval); ; {
			select {
			case <-m.stop:
				return
			case <-tick:
				m.mu.Lock()
				m.drain()
				m.mu.Unlock()
			}
		}
	})
	return m
}

func (m *inotify) add(folder string) error {
	watch, err := unix.InotifyAddWatch(m.fd, folder, writes|reads)
	if err == nil {
		m.folders[uint32(watch)] = folder
	}
	return err
}

func (m *inotify) drain() {
	for {
		n, err := unix.Read(m.fd, m.buffer[:])
		if err != nil || n <= 0 {
			return
		}
		// An event is its watch, mask, cookie and the length of its name, and then that.
		for events := m.buffer[:n]; len(events) > 0; {
			watch, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			if name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]); name != "" {
				m.note(filepath.Join(m.folders[watch], name), mask)
			}
			events = events[end:]
		}
	}
}

func (m *inotify) note(path string, mask uint32) {
	switch {
	case mask&unix.IN_ISDIR != 0:
		if mask&unix.IN_CREATE == 0 || m.area.skips(path) {
			return
		}
		m.used[path] = true
		if strings.HasPrefix(path, m.area.Tree) && len(m.folders) < 2*mostFolders {
			_ = m.add(path) // it may be gone already
		}
	case mask&writes != 0:
		m.written[path] = true
	case m.written[path]:
		m.used[path] = true
	}
}

func (m *inotify) Used() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.drain()
	paths := slices.Sorted(maps.Keys(m.used))
	clear(m.used)
	// What was written is remembered, as a run may read it after the next look.
	for _, path := range paths {
		delete(m.written, path)
	}
	return paths
}

func (*inotify) Exact() bool { return true }

func (m *inotify) Close() {
	close(m.stop)
	m.done.Wait()
	_ = unix.Close(m.fd)
}
