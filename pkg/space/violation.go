package space

import "github.com/gamut-sim/gamut/pkg/rows"

// Violations returns how far each unit point is from meeting the constraints:
// 0 if it does, and otherwise a number that grows with the distance.
func (s *Space) Violations(unit rows.Matrix) []float64 {
	total := make([]float64, unit.Rows)
	for _, r := range s.regions {
		values := rows.New(unit.Rows, len(r.coordinates))
		for i := range unit.Rows {
			for k, coordinate := range r.coordinates {
				values.Row(i)[k] = r.axes[k].value(unit.At(i, coordinate))
			}
		}
		for i, violation := range r.violation.Eval(values).Data {
			total[i] += violation
		}
	}
	return total
}
