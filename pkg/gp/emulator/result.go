package emulator

import (
	"fmt"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/choose"
)

// Result returns the best emulator so far, and how well each of its outputs and
// then each series predicts. One that the search has not reached is left out.
func (s *Search) Result() (*Emulator, []Summary, error) {
	e := &Emulator{Version: Version, Inputs: s.inputs, Outputs: []*Process{}, region: s.options.Region}
	_, ready := s.pending()
	// gather finishes some subjects, and passes over one that has no fit or stops at it.
	gather := func(first, count int, gaps bool) (processes []*Process, summaries []Summary, err error) {
		for output := first; output < first+count; output++ {
			if best, _, found := s.bestSoFar(output); found {
				p, summary := s.finish(best)
				processes, summaries = append(processes, p), append(summaries, summary)
			} else if ready == 0 && s.outputs[output].runs != nil {
				return nil, nil, fmt.Errorf("no kernel fits %s: the covariance of its runs is singular", s.outputs[output].name)
			} else if !gaps {
				break
			}
		}
		return processes, summaries, nil
	}
	processes, summaries, err := gather(0, s.scalars, true)
	if err != nil {
		return nil, nil, err
	}
	e.Outputs = append(e.Outputs, processes...)
	for _, d := range s.series {
		components, parts, err := gather(d.first, d.basis.Rows, false)
		if err != nil {
			return nil, nil, err
		}
		if len(components) > 0 {
			series := d.series(components, parts)
			e.Series, summaries = append(e.Series, series), append(summaries, d.summarise(series))
		}
	}
	if slices.ContainsFunc(e.processes(), func(p *Process) bool { return p.Local != nil }) {
		e.Rows = s.packedRows()
	}
	return e, summaries, nil
}

// finish calibrates and describes the best fit of an output.
func (s *Search) finish(best Fit) (*Process, Summary) {
	if best.Trial.Large {
		return s.finishLarge(best)
	}
	o, r := s.outputs[best.Trial.Output], s.runs(best.Trial)
	p := &Process{Name: o.name, Covariance: best.Covariance, Runs: *r, Calibration: 1}
	p.valuesOnly = len(r.Slopes) < len(o.runs[Form{r.Transform, true}].Slopes)
	variances := uncalibrated{best.HeldOut.variances(), best.RegionVariance}
	if s.options.Kernel.Variance == nil {
		rivals := slices.DeleteFunc(s.peers(best.Trial), func(fit Fit) bool { return fit.Trial == best.Trial })
		if variances = p.calibrate(best, rivals[:min(len(rivals), mostRivals)]); !p.Constant() {
			p.Gaps = r.findGaps(s.inputs.Scaling, s.points)
		}
	}
	p.accuracy = p.assess(best, variances, s.probes)
	summary := s.summarise(best, p, variances.leftOut)
	if o.many != nil && !p.Constant() {
		summary.noteOnData("The job stopped when only a sample of %d runs of %s had been fitted.", summary.Runs, o.name)
	}
	return p, summary
}

// Approximation says how many runs were fitted.
type Approximation struct {
	Global     int `json:"global" doc:"The points on which the global part rests."`
	Neighbours int `json:"neighbours" doc:"The nearest points from which what it leaves is predicted."`
	Tested     int `json:"tested" doc:"The runs that were left out to measure the error and to calibrate the intervals."`
}

// finishLarge is [Search.finish] for many runs. Those tested took no part in the
// global fit, and are enough to set the intervals by their own quantile.
func (s *Search) finishLarge(best Fit) (*Process, Summary) {
	o := s.outputs[best.Trial.Output]
	m, sample := o.many[best.Trial.Transform], o.runs[best.Trial.Form]
	p, misses := m.process(o.name, best), make([]float64, len(best.HeldOut))
	for i, h := range best.HeldOut {
		misses[i] = math.Abs(h.Residual) / math.Sqrt(h.Variance)
	}
	p.Degrees, p.Gaps = float64(len(misses)), sample.findGaps(s.inputs.Scaling, s.points)
	p.Calibration = max(choose.Ranked(misses, int(Level*float64(len(misses)+1)))/p.quantile(), math.SmallestNonzeroFloat64)

	best.OffGrid.SquaredError = best.Local.Between.Variance
	tested, rough := *p, best
	tested.Runs, rough.HeldOut = *m.tested, best.Rough.HeldOut
	variances := uncalibrated{best.HeldOut.variances(), best.RegionVariance}
	tested.accuracy = tested.assess(best, variances, s.probes)
	p.accuracy, p.roughNeighbours = tested.assess(rough, variances, s.probes), best.Rough.Neighbours
	summary := s.summarise(best, &tested, variances.leftOut)
	summary.Runs, summary.Approximation = len(m.values()), &Approximation{len(best.Weights), best.Local.Neighbours, len(misses)}
	return p, summary
}
