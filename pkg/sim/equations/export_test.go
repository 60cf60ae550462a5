package equations

import "github.com/gamut-sim/gamut/pkg/sim"

// StartAtOrder has an ODE's runs start with the explicit scheme of order 5 or 8,
// whatever its pilot would choose.
func StartAtOrder(of sim.Simulator, order int) {
	if s := of.(*simulator); s.form == ode {
		s.pilot.done, s.pilot.first = true, attempt{method: map[int]int{5: explicit, 8: highOrder}[order]}
	}
}
