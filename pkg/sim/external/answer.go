package external

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/gamut-sim/gamut/internal/numeric"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/sim"
)

// Answer is the outcome of a run: finite outputs, or an error.
type Answer struct {
	ID      int
	Outputs []float64
	// Jacobian is nil, or a row of [sim.Answers.Jacobians].
	Jacobian []float64
	Error    string
	// DerivativesError says why some derivatives are missing, if that is known.
	DerivativesError string
}

func (a Answer) succeeded() bool { return a.Error == "" }

// Unanswered returns the answer of a run that has none yet.
func Unanswered(id int) Answer { return Answer{ID: id, Error: sim.NotRun} }

// failed returns the answer of a run that went wrong.
func failed(id int, reason string) Answer {
	return Answer{ID: id, Error: cmp.Or(oneLine(reason), "failed")}
}

// oneLine makes a reason fit in a table's cell.
func oneLine(reason string) string {
	words := strings.FieldsFunc(reason, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return shorten(strings.Join(words, " "), 300)
}

func shorten(text string, longest int) string {
	if len(text) > longest {
		text = text[:longest-len("…")] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// checked fails an answer that has an output which is not finite.
func (p *Protocol) checked(a Answer) Answer {
	if i := slices.IndexFunc(a.Outputs, func(x float64) bool { return !numeric.Finite(x) }); i >= 0 {
		return failed(a.ID, p.columns[i]+" is not a finite number")
	}
	return a
}

func unknowns(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// setDerivative records the derivative of a column by a parameter, if it is finite.
func (p *Protocol) setDerivative(a *Answer, column, parameter int, value float64) {
	if !numeric.Finite(value) {
		return
	}
	if a.Jacobian == nil {
		a.Jacobian = unknowns(len(p.columns) * len(p.parameters))
	}
	a.Jacobian[column*len(p.parameters)+parameter] = value
}

// Collect puts together the answers to a batch, which has one for each run in
// order. It returns nil if they are all [Unanswered] and no call was made.
func (p *Protocol) Collect(batch *sim.Batch, answers []Answer, calls int) *sim.Answers {
	if calls == 0 {
		return nil
	}
	all := &sim.Answers{Failures: map[int]string{}, Calls: calls}
	all.Outputs = gather(answers, len(p.columns), func(a Answer) []float64 { return a.Outputs })
	given, lacking, why := false, false, ""
	for i, a := range answers {
		if a.Error != "" {
			all.Failures[i] = a.Error
		} else {
			given, lacking, why = given || a.Jacobian != nil, lacking || a.Jacobian == nil, cmp.Or(why, a.DerivativesError)
		}
	}
	if batch.Derivatives == sim.NoDerivatives {
		return all
	}
	if given {
		all.Jacobians = gather(answers, len(p.columns)*len(p.parameters), func(a Answer) []float64 { return a.Jacobian })
	}
	if why != "" {
		all.Notes = []string{"Derivatives are blank where the external model failed to give them: " + why}
	} else if lacking {
		all.Notes = []string{"Derivatives are blank where the external model gave none."}
	}
	return all
}

// gather returns a row for each answer, which is NaN where it has none.
func gather(answers []Answer, width int, row func(Answer) []float64) rows.Matrix {
	m := rows.Matrix{Rows: len(answers), Cols: width, Data: unknowns(len(answers) * width)}
	for i, a := range answers {
		copy(m.Row(i), row(a))
	}
	return m
}
