package terminal

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/gamut-sim/gamut/pkg/driver"
)

const (
	redrawInterval = 100 * time.Millisecond
	// Lines in a log grow twice as far apart each time, between these bounds.
	firstLogInterval = 700 * time.Millisecond
	lastLogInterval  = time.Minute
	barCells         = 20
)

// Meter shows a job's progress: on a terminal as a bar that is gone at the
// end, and elsewhere as sparse lines. A short job shows nothing.
type Meter struct {
	out     *os.File
	stop    chan struct{}
	showing sync.WaitGroup

	mu   sync.Mutex
	pace pace
}

// NewMeter starts a meter, which [Meter.Stop] must end. With an interval it
// prints lines that far apart, even on a terminal.
func NewMeter(out *os.File, interval time.Duration) *Meter {
	m := &Meter{out: out, stop: make(chan struct{})}
	switch {
	case interval > 0:
		m.showing.Go(func() { m.log(interval, interval) })
	case Is(out):
		m.showing.Go(m.draw)
	default:
		m.showing.Go(func() { m.log(firstLogInterval, lastLogInterval) })
	}
	return m
}

// Report takes the latest progress. It is cheap enough to call at every step.
func (m *Meter) Report(p driver.Progress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pace.add(p)
}

// Stop ends the meter, and clears its bar away.
func (m *Meter) Stop() {
	close(m.stop)
	m.showing.Wait()
}

// after pauses, and returns the pace then unless the meter has stopped.
func (m *Meter) after(pause time.Duration) (pace, bool) {
	select {
	case <-m.stop:
		return pace{}, false
	case <-time.After(pause):
		m.mu.Lock()
		defer m.mu.Unlock()
		return m.pace, true
	}
}

func (m *Meter) draw() {
	drawn := 0
	// Spaces wipe what is left of the line before, on any terminal.
	show := func(line string) {
		columns := width(m.out)
		fmt.Fprintf(m.out, "\r%-*.*s\r", min(drawn, columns), columns, line)
		drawn = len([]rune(line))
	}
	for {
		p, running := m.after(redrawInterval)
		if !running {
			break
		}
		full := int(min(max(p.latest.Fraction, 0), 1) * barCells)
		show("  " + strings.Repeat("█", full) + strings.Repeat("░", barCells-full) + " " + p.String())
	}
	if drawn > 0 {
		show("")
	}
}

func (m *Meter) log(shortest, longest time.Duration) {
	var last string
	for pause := shortest; ; pause = min(2*pause, longest) {
		p, running := m.after(pause)
		if !running {
			return
		}
		if line := p.String(); p.reported && line != last {
			fmt.Fprintln(m.out, line)
			last = line
		}
	}
}

// pace is a job's progress, with the earlier one from which to judge its speed.
type pace struct {
	reported     bool
	from, latest driver.Progress
}

func (p *pace) add(progress driver.Progress) {
	if !p.reported || progress.Fraction < p.latest.Fraction || progress.Seconds < p.latest.Seconds {
		p.from = progress
	}
	p.reported, p.latest = true, progress
}

// left is the time to go, once there is enough to judge by.
func (p pace) left() (time.Duration, bool) {
	done, took := p.latest.Fraction-p.from.Fraction, p.latest.Seconds-p.from.Seconds
	seconds := (1 - p.latest.Fraction) * took / done
	const year = 365 * 24 * 3600
	return time.Duration(seconds * float64(time.Second)), done > 0 && took >= 0.5 && seconds > 0 && seconds < year
}

// String puts first what matters most, as a narrow terminal cuts the line.
func (p pace) String() string {
	parts := []string{fmt.Sprintf("%3d%%", int(100*p.latest.Fraction))}
	if left, known := p.left(); known {
		parts = append(parts, Duration(max(left, time.Second))+" left")
	}
	return strings.Join(append(parts, Details(p.latest)...), "  ")
}

// Details puts into words what a job is doing and how far it has come.
func Details(p driver.Progress) (parts []string) {
	if p.Phase != "" {
		parts = append(parts, Plain(strings.Join(strings.Fields(p.Phase), " ")))
	}
	if p.Runs > 0 {
		parts = append(parts, Count(p.Runs, "run"))
	}
	for _, figure := range []struct {
		name  string
		value *float64
	}{{"entropy", p.Entropy}, {"logdet", p.LogDet}, {"gap", p.Gap}} {
		if figure.value != nil {
			parts = append(parts, fmt.Sprintf("%s %.3f", figure.name, *figure.value))
		}
	}
	if p.Nodes > 0 {
		parts = append(parts, Count(p.Nodes, "node"))
	}
	return parts
}

// Count writes a number of things, as in "1 run" and "10,000 runs".
func Count[N int | int64](n N, noun string) string { return english.Plural(int(n), noun, "") }

// Duration writes d in its two largest units at most, as in "3m20s".
func Duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	case seconds < 48*3600:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	default:
		return fmt.Sprintf("%dd", seconds/(24*3600))
	}
}
