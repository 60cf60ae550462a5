package sbml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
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

// pilot makes trial runs of a document.
type pilot struct {
	*Document
	names map[*symbol]string
	// variables are the ids that change over time.
	variables []string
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

// run returns the series of some variables at each point, whose columns are the named parameters.
func (p *pilot) run(ctx context.Context, duration float64, variables, parameters []string, points rows.Matrix) (*sim.Answers, error) {
	m := &sim.Model{Duration: &duration, Tolerance: new(1e-6), MaxSteps: new(20_000)}
	for _, name := range variables {
		m.Outputs = append(m.Outputs, sim.Output{Name: name, Value: fmt.Sprintf("series(%s, %d)", name, pointsWatched)})
	}
	var fixed []space.Parameter
	for i, name := range parameters {
		fixed = append(fixed, space.Parameter{Name: name, Value: new(points.At(0, i))})
	}
	s, err := space.New(fixed, nil)
	if err != nil {
		return nil, err
	}
	simulator, _, err := p.compile(ctx, m, s, nil)
	if err != nil {
		return nil, err
	}
	return simulator.Run(ctx, &sim.Batch{Points: points, Seeds: make([]int32, points.Rows)})
}

// errTrialFailed is a run that failed at the file's own values.
var errTrialFailed = errors.New("a trial run failed")

func (p *pilot) watch(ctx context.Context, duration float64) (courses []course, err error) {
	var variables []string
	for _, i := range lists.Sample(len(p.variables), mostWatched) {
		variables = append(variables, p.variables[i])
	}
	answers, err := p.run(ctx, duration, variables, nil, rows.New(1, 0))
	if err != nil {
		return nil, err
	} else if reason := answers.Failures[0]; reason != "" {
		return nil, fmt.Errorf("%w: %s", errTrialFailed, reason)
	}
	for i, name := range variables {
		path := answers.Outputs.Data[i*pointsWatched:][:pointsWatched]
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
	const first, last, fallback = -4, 12, 100
	var trials []trial
	most := 0
	for k := first; k <= last && (trials == nil || most < len(trials[0].courses)); k++ {
		t := trial{duration: float64(1+2*(k&1)) * math.Pow10(k>>1)}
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
		if most > 0 && 3*t.settled >= 2*most || most == 0 && t.duration >= fallback {
			chosen = t
		}
	}
	return chosen.duration, chosen.courses, nil
}

// effects returns how far doubling or halving each parameter moves each variable in
// the second half of a run, on average and for its size.
func (p *pilot) effects(ctx context.Context, duration float64, courses []course, parameters []*constant) ([][]float64, error) {
	var variables, names []string
	for _, c := range courses {
		variables = append(variables, c.name)
	}
	points := rows.New(1+2*len(parameters), len(parameters))
	for i, c := range parameters {
		names = append(names, c.name)
		for run := range points.Rows {
			points.Row(run)[i] = c.value
		}
		points.Row(1 + 2*i)[i] *= 2
		points.Row(2 + 2*i)[i] /= 2
	}
	answers, err := p.run(ctx, duration, variables, names, points)
	if err != nil {
		return nil, err
	}
	effects := make([][]float64, len(courses))
	for v, c := range courses {
		late := func(run int) []float64 {
			return answers.Outputs.Row(run)[v*pointsWatched:][pointsWatched/2 : pointsWatched]
		}
		effects[v] = make([]float64, len(parameters))
		for i := range parameters {
			for _, run := range []int{1 + 2*i, 2 + 2*i} {
				if effect := floats.Distance(late(0), late(run), 1) / (pointsWatched / 2) / c.size; numeric.Finite(effect) {
					effects[v][i] = max(effects[v][i], effect)
				}
			}
		}
	}
	return effects, nil
}
