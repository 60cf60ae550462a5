package behaviour

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/pkg/rows"
)

// Replay makes some runs again, and returns a row for each: the path of every
// state in turn, at even times. A failed run's row is NaN. There are no rows
// if the states cannot be seen.
type Replay func(ctx context.Context, points rows.Matrix, seeds []int32) (rows.Matrix, error)

// MostReplays returns the most runs that a catalogue makes again, given the size of each batch.
func MostReplays(samples int) int { return min(2*samples, 400) }

// Unsettled says how many runs were still changing when they ended.
type Unsettled struct {
	Share          Share `json:"share" doc:"The share of the learned and of the uniform runs that had reached no steady state, steady cycle or steady fluctuation."`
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
			courses = append(courses, coursesOf(paths.Rows, func(i int) []float64 { return paths.Row(i)[first:][:s.PathPoints] }, 0))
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
	return endings, replayed, nil
}

// pickReplays lists as many runs from each batch of each regime.
func (s *Study) pickReplays(regimes []*regime, endings []ending) (picked []int) {
	each := MostReplays(s.Runs.Learned) / (2 * len(regimes))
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

// These begin the names of regimes whose states were watched.
const cycling, irregular = "cycling", "irregular"

// CyclesAndWanders says whether some regimes are named for a cycle, and some for wandering.
func CyclesAndWanders(catalogue []Behaviour) bool {
	some := func(prefix string, m motion) bool {
		return slices.ContainsFunc(catalogue, func(b Behaviour) bool {
			return !b.Named && (strings.HasPrefix(b.Name, prefix+": ") || strings.Contains(b.Name, " "+motionWords[m]))
		})
	}
	return some(cycling, cycles) && some(irregular, wanders)
}

// usualEnding returns a word for how nearly all of some runs end, if there is
// one. It goes by the uniform runs, or by the learned ones if those are too few.
func (s *Study) usualEnding(runs []int, endings []ending) string {
	_, uniform := s.Runs.batches(runs)
	for _, usual := range []struct {
		word     string
		from, to motion
	}{{"steady", diesOut, steady}, {"a state still changing", falls, grows}, {cycling, cycles, cycles}, {irregular, wanders, wanders}} {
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
