package sbml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// A file says neither how long to run nor what to look at. Trial runs find out.

// course is what a trial run shows of one variable.
type course struct {
	name string
	// size is its greatest magnitude, and the late ones are over the second half.
	size, lateSize, last, amplitude, lateAmplitude float64
	// peaks counts the times that it rose through the middle of its late range.
	peaks int
}

func (c course) settled() bool { return c.amplitude > 0 && c.lateAmplitude < 0.02*c.amplitude }

func (c course) cycles() bool { return c.peaks >= 8 && c.lateAmplitude > 0.01*c.amplitude }

// A trial looks at some variables, at evenly spaced times.
const mostWatched, pointsWatched = 40, 200

// usualDuration serves where trials have shown no better one.
const usualDuration = 100

// pilot makes trial runs of a document.
type pilot struct {
	*Document
	names map[*symbol]string
	// variables are the ids that change over time, and watched those that trials look at.
	variables, watched []string
	// mostlyStill is set if most variables of a large model did not move.
	mostlyStill bool
}

func (d *Document) newPilot() *pilot {
	p := &pilot{Document: d, names: d.publicNames()}
	for _, byRule := range []bool{false, true} {
		for _, s := range d.symbols {
			moves := len(s.parts) > 0 || s.rate != nil || s.setByEvent
			if s.name != "reaction" && (moves || byRule && s.assignment != nil) {
				p.variables = append(p.variables, p.names[s])
			}
		}
		if len(p.variables) > 0 {
			break
		}
	}
	return p
}

// simulator returns one that puts out series of some variables, given the values of some constants.
func (p *pilot) simulator(ctx context.Context, duration float64, variables []string, points int, constants []*constant) (sim.Simulator, error) {
	m := &sim.Model{Duration: &duration, Tolerance: new(1e-6), MaxSteps: new(20_000)}
	for _, name := range variables {
		m.Outputs = append(m.Outputs, sim.Output{Name: name, Value: fmt.Sprintf("series(%s, %d)", name, points)})
	}
	var fixed []space.Parameter
	for _, c := range constants {
		fixed = append(fixed, space.Parameter{Name: c.name, Value: &c.value})
	}
	s, err := space.New(fixed, nil)
	if err != nil {
		return nil, err
	}
	simulator, _, err := p.compile(ctx, m, s, nil)
	return simulator, err
}

// errTrialFailed is a run that failed at the file's own values.
var errTrialFailed = errors.New("a trial run failed")

// paths returns the series of some variables at the file's own values, a row each.
func (p *pilot) paths(ctx context.Context, duration float64, variables []string, points int) (rows.Matrix, error) {
	simulator, err := p.simulator(ctx, duration, variables, points, nil)
	if err != nil {
		return rows.Matrix{}, err
	}
	answers, err := simulator.Run(ctx, &sim.Batch{Points: rows.New(1, 0), Seeds: []int32{0}})
	if err != nil {
		return rows.Matrix{}, err
	} else if reason := answers.Failures[0]; reason != "" {
		return rows.Matrix{}, fmt.Errorf("%w: %s", errTrialFailed, reason)
	}
	return rows.Matrix{Rows: len(variables), Cols: points, Data: answers.Outputs.Data}, nil
}

// spreadOver returns at most n of the names, evenly spread.
func spreadOver(names []string, n int) []string {
	return lists.Pick(names, lists.Sample(len(names), n))
}

// chooseWatched sets the variables for trials to look at. Most of a large model
// may lie still without its stimulus, so those that move in a first run are preferred.
func (p *pilot) chooseWatched(ctx context.Context, duration float64) error {
	const points = 5
	if p.watched = spreadOver(p.variables, mostWatched); len(p.variables) <= mostWatched {
		return nil
	}
	variables := spreadOver(p.variables, sim.MaxColumns/points)
	paths, err := p.paths(ctx, duration, variables, points)
	if errors.Is(err, errTrialFailed) {
		return nil // a shorter trial may succeed
	} else if err != nil {
		return err
	}
	var moving, still []string
	for i, name := range variables {
		if path := paths.Row(i); slices.Min(path) < slices.Max(path) {
			moving = append(moving, name)
		} else {
			still = append(still, name)
		}
	}
	p.mostlyStill, moving = len(still) > len(moving), spreadOver(moving, mostWatched)
	p.watched = append(moving, spreadOver(still, mostWatched-len(moving))...)
	return nil
}

func (p *pilot) watch(ctx context.Context, duration float64) (courses []course, err error) {
	paths, err := p.paths(ctx, duration, p.watched, pointsWatched)
	if err != nil {
		return nil, err
	}
	for i, name := range p.watched {
		path := paths.Row(i)
		late := path[pointsWatched/2:]
		least, most := slices.Min(late), slices.Max(late)
		c := course{
			name: name, last: late[len(late)-1], lateSize: max(most, -least), lateAmplitude: most - least,
			size: max(slices.Max(path), -slices.Min(path)), amplitude: slices.Max(path) - slices.Min(path),
		}
		for k := 1; k < len(late) && c.lateAmplitude > 1e-4*c.size; k++ {
			if middle := (least + most) / 2; late[k-1] < middle && middle <= late[k] {
				c.peaks++
			}
		}
		courses = append(courses, c)
	}
	return courses, nil
}

// trial is a run of some duration.
type trial struct {
	duration float64
	courses  []course
	settled  int
}

// chooseDuration returns the shortest of 0.01, 0.03, 0.1 and so on that shows
// many cycles, or else in which most of the variables settle that ever do.
func (p *pilot) chooseDuration(ctx context.Context) (duration float64, courses []course, err error) {
	const first, last = -4, 12
	var trials []trial
	most := 0
	for k := first; k <= last && (trials == nil || most < len(trials[0].courses)); k++ {
		t := trial{duration: float64(1+2*(k&1)) * math.Pow10(k>>1+2) / 100} // 3·0.1 is not 0.3
		if t.courses, err = p.watch(ctx, t.duration); errors.Is(err, errTrialFailed) && trials != nil {
			break
		} else if err != nil || slices.ContainsFunc(t.courses, course.cycles) {
			return t.duration, t.courses, err
		}
		t.settled = len(slices.DeleteFunc(slices.Clone(t.courses), func(c course) bool { return !c.settled() }))
		trials, most = append(trials, t), max(most, t.settled)
	}
	chosen := trials[len(trials)-1]
	for _, t := range slices.Backward(trials) {
		if most > 0 && 3*t.settled >= 2*most || most == 0 && t.duration >= usualDuration {
			chosen = t
		}
	}
	return chosen.duration, chosen.courses, nil
}
