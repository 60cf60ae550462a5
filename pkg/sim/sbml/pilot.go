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
	// size is its greatest magnitude, and lateAmplitude is over the second half.
	size, last, amplitude, lateAmplitude float64
	// peaks counts the times that it rose through the middle of its late range.
	peaks int
}

func (c course) settled() bool { return c.amplitude > 0 && c.lateAmplitude < 0.02*c.amplitude }

func (c course) cycles() bool { return c.peaks >= 4 && c.lateAmplitude > 0.01*c.amplitude }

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
		c := course{name: name, last: late[len(late)-1], size: max(slices.Max(path), -slices.Min(path)), amplitude: slices.Max(path) - slices.Min(path), lateAmplitude: most - least}
		for k := 1; k < len(late) && c.lateAmplitude > 1e-4*c.size; k++ {
			if middle := (least + most) / 2; late[k-1] < middle && middle <= late[k] {
				c.peaks++
			}
		}
		courses = append(courses, c)
	}
	return courses, nil
}

// chooseDuration returns the shortest of 0.01, 0.03, 0.1 and so on that shows a
// few cycles, or else in which as many variables settle as ever do.
func (p *pilot) chooseDuration(ctx context.Context) (duration float64, courses []course, err error) {
	const first, last, patience = -4, 12, 6
	most, best := -1, first
	for k := first; k <= last && (most <= 0 || k <= best+patience); k++ {
		trial := float64(1+2*(k&1)) * math.Pow10(k>>1)
		seen, err := p.watch(ctx, trial)
		if errors.Is(err, errTrialFailed) && courses != nil {
			break
		} else if err != nil || slices.ContainsFunc(seen, course.cycles) {
			return trial, seen, err
		}
		// While nothing settles, a run of 100 is as good a guess as any.
		if settled := len(slices.DeleteFunc(slices.Clone(seen), func(c course) bool { return !c.settled() })); settled > most || most == 0 && trial <= 100 {
			most, best, duration, courses = settled, k, trial, seen
		}
		if most == len(seen) {
			break
		}
	}
	return duration, courses, nil
}

// effects returns how far doubling each parameter moves a variable's path.
func (p *pilot) effects(ctx context.Context, duration float64, variable string, parameters []constant) ([]float64, error) {
	names, points := make([]string, len(parameters)), rows.New(1+len(parameters), len(parameters))
	for i, c := range parameters {
		names[i] = c.name
		for run := range points.Rows {
			points.Row(run)[i] = c.value
		}
		points.Row(1 + i)[i] *= 2
	}
	answers, err := p.run(ctx, duration, []string{variable}, names, points)
	if err != nil {
		return nil, err
	}
	effects := make([]float64, len(parameters))
	for i := range effects {
		for k := pointsWatched / 2; k < pointsWatched && answers.Failures[1+i] == ""; k++ {
			effects[i] += math.Abs(answers.Outputs.At(1+i, k) - answers.Outputs.At(0, k))
		}
	}
	return effects, nil
}
