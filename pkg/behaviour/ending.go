package behaviour

import (
	"context"
	"math"
	"slices"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/entropy"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/weighted"
)

// Replay makes some runs again, and returns a row for each. A failed run's row
// is NaN. There are no rows if the runs cannot be made.
type Replay func(ctx context.Context, points rows.Matrix, seeds []int32) (rows.Matrix, error)

// MostReplays returns the most runs that a catalogue makes, given the size of each
// batch: each run that it checks is made again, and perhaps once more for longer.
func MostReplays(samples int) int { return 2 * mostChecked(samples) }

func mostChecked(samples int) int { return min(2*samples, 400) }

// Unsettled says how many runs were still changing when they ended.
type Unsettled struct {
	Share          Share `json:"share" doc:"The share of the learned and of the uniform runs that had reached no steady state, steady cycle or steady fluctuation, and whose outputs a longer run may change."`
	Checked        int   `json:"checked" doc:"How many runs that is judged from."`
	CheckedLearned int   `json:"checked_learned,omitempty" doc:"How many of those are learned runs."`
	CheckedUniform int   `json:"checked_uniform,omitempty" doc:"How many of those are uniform runs."`
}

// ending is how one run ended.
type ending struct {
	motion    motion
	unsettled bool
	// stands is the number of runs that it was checked for, or 0 if it was not.
	stands float64
}

// endings returns how the runs ended: all of them if some outputs are series, and
// otherwise a few of each regime, which are made again to see their states.
func (s *Study) endings(ctx context.Context, regimes []*regime, courses [][]course) (endings []ending, replayed int, err error) {
	endings = make([]ending, s.Runs.Len())
	checked := lists.UpTo(len(endings))
	if courses != nil {
		for run := range endings {
			endings[run].stands = 1
		}
	} else if checked = s.pickReplays(regimes, endings); s.Replay != nil && checked != nil {
		paths, err := s.Replay(ctx, s.Runs.Points.Pick(checked), lists.Pick(s.Runs.Seeds, checked))
		if err != nil {
			return nil, 0, err
		}
		replayed = paths.Rows
		for first := 0; first < paths.Cols; first += s.PathPoints {
			courses = append(courses, s.coursesOf(paths.Rows, func(i int) []float64 { return paths.Row(i)[first:][:s.PathPoints] }, 0))
		}
	}
	if courses == nil {
		return make([]ending, len(endings)), 0, nil
	}
	for _, series := range courses {
		for i, c := range series {
			e := &endings[checked[i]]
			if e.motion, e.unsettled = max(e.motion, c.motion), e.unsettled || c.unsettled; math.IsNaN(c.level) {
				e.stands = 0
			}
		}
	}
	if replayed > 0 && s.Longer != nil {
		longer, err := s.settleByOutputs(ctx, checked, endings)
		return endings, replayed + longer, err
	}
	return endings, replayed, nil
}

// settleByOutputs runs for longer those of some runs whose states had not settled,
// and counts them as settled if their outputs stay. It returns how many it ran.
func (s *Study) settleByOutputs(ctx context.Context, runs []int, endings []ending) (int, error) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run int) bool { return !endings[run].unsettled })
	if len(runs) == 0 {
		return 0, nil
	}
	later, err := s.Longer(ctx, s.Runs.Points.Pick(runs), lists.Pick(s.Runs.Seeds, runs))
	if err != nil || later.Cols != s.Runs.Outputs.Cols {
		return 0, err
	}
	changed, column := make([]bool, len(runs)), 0
	for _, o := range s.Outputs {
		for range o.Width {
			differ := s.differ(o, column)
			for i, run := range runs {
				changed[i] = changed[i] || differ(s.Runs.Outputs.At(run, column), later.At(i, column))
			}
			column++
		}
	}
	for i, run := range runs {
		endings[run].unsettled = changed[i]
	}
	return len(runs), nil
}

// differ returns a test of whether two values in a column are apart by over 1%: of
// their size on a log scale, and otherwise of the usual range under the prior.
func (s *Study) differ(o entropy.Output, column int) func(a, b float64) bool {
	const share = 0.01
	if o.Log {
		return func(a, b float64) bool {
			a, b = max(a, o.Resolution), max(b, o.Resolution)
			return !(math.Abs(a-b) <= share*math.Abs(a))
		}
	}
	tolerance := o.Resolution
	if o.Labels == nil {
		runs := s.Runs.where(func(run int) bool { return !s.Runs.Failed(run) })
		usual := weighted.Quantiles(lists.Pick(s.Runs.Outputs.Column(column), runs), lists.Pick(s.Runs.Weights, runs), 0.05, 0.95)
		tolerance = max(tolerance, share*(usual[1]-usual[0]))
	}
	return func(a, b float64) bool { return !(math.Abs(a-b) <= tolerance) } // a run that fails later differs
}

// pickReplays lists as many runs from each batch of each regime.
func (s *Study) pickReplays(regimes []*regime, endings []ending) (picked []int) {
	each := mostChecked(s.Runs.Learned) / (2 * len(regimes))
	for _, r := range regimes {
		learned, uniform := s.Runs.batches(r.runs)
		for _, batch := range [][]int{learned, uniform} {
			for _, run := range batch[:min(len(batch), each)] { // the draws are independent
				picked, endings[run].stands = append(picked, run), float64(len(batch))/float64(min(len(batch), each))
			}
		}
	}
	return lists.Distinct(picked)
}

// shareThat returns the share of some runs whose ending meets a condition, and
// how many were checked.
func (s *Study) shareThat(runs []int, endings []ending, condition func(ending) bool) (Share, int) {
	runs = slices.DeleteFunc(slices.Clone(runs), func(run int) bool { return endings[run].stands == 0 })
	share := func(batch []int) float64 {
		var met, all float64
		for _, run := range batch {
			met, all = met+endings[run].stands*indicator(condition(endings[run])), all+endings[run].stands
		}
		return met / max(all, 1)
	}
	learned, uniform := s.Runs.batches(runs)
	return Share{share(learned), share(uniform)}, len(runs)
}

func (s *Study) unsettled(runs []int, endings []ending) *Unsettled {
	is := func(e ending) bool { return e.unsettled }
	share, checked := s.shareThat(runs, endings, is)
	if checked == 0 {
		return nil
	}
	learned, _ := s.Runs.batches(runs)
	_, checkedLearned := s.shareThat(learned, endings, is)
	return &Unsettled{share, checked, checkedLearned, checked - checkedLearned}
}

// usualEnding returns a word for how nearly all of some runs end, if there is
// one. It goes by the uniform runs, or by the learned ones if those are too few.
func (s *Study) usualEnding(runs []int, endings []ending) string {
	_, uniform := s.Runs.batches(runs)
	for _, usual := range []struct {
		word     string
		from, to motion
	}{{"steady", diesOut, steady}, {"a state still changing", falls, grows}, {"cycling", cycles, cycles}, {"irregular", wanders, wanders}} {
		is := func(e ending) bool { return e.motion >= usual.from && e.motion <= usual.to }
		share, checked := s.shareThat(runs, endings, is)
		if _, enough := s.shareThat(uniform, endings, is); enough < 2*leastRuns {
			share.Uniform = share.Learned
		}
		if checked >= leastRuns && share.Uniform >= 0.9 {
			return usual.word
		}
	}
	return ""
}
