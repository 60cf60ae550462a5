package sbml

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gamut-sim/gamut/internal/lists"
	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/fault"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
	"github.com/gamut-sim/gamut/pkg/space"
)

// Which constants matter is found by group screening (Watson, Technometrics 3, 1961).
// Many are moved together, and only the groups with the most effect are looked into.
// So the runs grow with the logarithm of the number of constants.
const (
	// mostFree is the number of parameters that a first spec varies.
	mostFree = 20
	// mostGroups makes the runs of a round, two a group and one more, fill whole lanes.
	mostGroups = 63
	// pointsCompared is the number of times at which runs are compared.
	pointsCompared = 40
	// The solver's errors move a variable by less than negligible, and the last of a transient by less than marked.
	negligible, marked = 1e-4, 0.01
)

// subject is the variable that a first spec is about.
type subject struct {
	course
	// transient is set if it ends much the same whatever the constants, which move only its way there.
	transient bool
}

// screening makes the runs that show what constants do to some variables.
type screening struct {
	sim.Simulator
	courses   []course
	constants []*constant
}

// focus returns the most interesting variable that the constants move, and fixes
// all of them but those that move it most.
func (p *pilot) focus(ctx context.Context, duration float64, courses []course, constants []constant) (found subject, err error) {
	s := screening{courses: courses}
	for i := range constants {
		if len(s.constants) == space.MaxParameters {
			constants[i].spread = 0
		} else if constants[i].spread > 0 {
			s.constants = append(s.constants, &constants[i])
		}
	}
	slices.SortStableFunc(courses, func(a, b course) int { return cmp.Compare(b.interest(), a.interest()) })
	var variables []string
	for _, c := range courses {
		variables = append(variables, c.name)
	}
	if s.Simulator, err = p.simulator(ctx, duration, variables, pointsCompared, s.constants); err != nil {
		return subject{}, err
	}
	kept := lists.UpTo(len(s.constants))
	for alone := false; !alone; {
		// Neighbours in a file often balance each other, so they go in different groups.
		groups := make([][]int, min(len(kept), mostGroups))
		for i, c := range kept {
			groups[i%len(groups)] = append(groups[i%len(groups)], c)
		}
		outputs, err := s.run(ctx, groups)
		if err != nil {
			return subject{}, err
		}
		var effects []float64
		if found, effects = s.chooseSubject(outputs); effects == nil {
			return subject{}, nothingMoves(duration, constants)
		}
		alone, kept = len(groups) == len(kept), strongest(groups, effects)
	}
	for i, c := range s.constants {
		if !slices.Contains(kept, i) {
			c.spread = 0
		}
	}
	return found, nil
}

// run returns the outputs at the file's values, and then with each group doubled and halved.
func (s screening) run(ctx context.Context, groups [][]int) (rows.Matrix, error) {
	points := rows.New(1+2*len(groups), len(s.constants))
	for run := range points.Rows {
		for i, c := range s.constants {
			points.Row(run)[i] = c.value
		}
	}
	for g, group := range groups {
		for _, i := range group {
			points.Row(1 + 2*g)[i] *= 2
			points.Row(2 + 2*g)[i] /= 2
		}
	}
	answers, err := s.Run(ctx, &sim.Batch{Points: points, Seeds: make([]int32, points.Rows)})
	if err != nil {
		return rows.Matrix{}, err
	}
	return answers.Outputs, nil
}

// chooseSubject returns the first variable that some group moves markedly in the second half of a
// run, and how far each does. Failing that, it is the one that the most groups move at all.
func (s screening) chooseSubject(outputs rows.Matrix) (found subject, effects []float64) {
	most := 0
	for v, c := range s.courses {
		if late, movers := s.effects(outputs, v, pointsCompared/2); movers > 0 && slices.Max(late) > marked {
			return subject{course: c}, late
		}
		if whole, movers := s.effects(outputs, v, 0); movers > most {
			found, effects, most = subject{course: c, transient: true}, whole, movers
		}
	}
	return found, effects
}

// effects returns how far each group moves variable v from some point of its series
// on, on average and for its size. movers counts those that are not negligible.
func (s screening) effects(outputs rows.Matrix, v, from int) (effects []float64, movers int) {
	path := func(run int) []float64 { return outputs.Row(run)[v*pointsCompared:][from:pointsCompared] }
	effects = make([]float64, outputs.Rows/2)
	for g := range effects {
		for _, run := range []int{1 + 2*g, 2 + 2*g} {
			if effect := floats.Distance(path(0), path(run), 1) / float64(pointsCompared-from) / s.courses[v].size; numeric.Finite(effect) {
				effects[g] = max(effects[g], effect)
			}
		}
		if effects[g] > negligible {
			movers++
		}
	}
	return effects, movers
}

// strongest returns the members of the groups that have the most effect.
func strongest(groups [][]int, effects []float64) (members []int) {
	order := lists.UpTo(len(groups))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(effects[b], effects[a]) })
	for _, g := range order[:min(len(order), mostFree)] {
		if effects[g] > negligible {
			members = append(members, groups[g]...)
		}
	}
	return members
}

func nothingMoves(duration float64, constants []constant) error {
	hint := stimulusHint(constants)
	if hint != "" {
		hint = ", or " + hint
	}
	return fault.New("", "in trial runs to the time %v, no parameter moved the model's variables; try another duration%s", duration, hint)
}

// stimulusHint names the constants that are 0, if any, as a model often waits for a stimulus.
func stimulusHint(constants []constant) (hint string) {
	for _, c := range constants {
		if c.value == 0 {
			hint = cmp.Or(hint, "give a value to what may be the model's stimulus, among the parameters that are 0:") + " " + c.name
		}
	}
	return fmt.Sprintf("%.300s", hint)
}
