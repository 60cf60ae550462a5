// Package equations simulates models written as formulas, maps, stochastic
// differential equations and ordinary differential equations.
//
// Nothing here steps one run at a time. A numerical method is written once, as
// expressions in the model's own [autodiff.Graph]: a loop of variables, each
// with a start and a next value. The one differentiator gives every variable
// its derivatives, and the loop compiles to three programs (start, step and
// finish) that keep a run in each lane.
//
//	system.go, calls.go, observe.go   the spec, parsed into a system
//	draws.go, bias.go                 random draws, and which derivatives they spoil
//	loop.go, plan.go, lanes.go        a loop, its programs, and running them
//	fixedstep.go                      maps and SDEs
//	ode.go, dopri.go, rodas.go        ODEs: step control and the two methods
//	switches.go, crossing.go          ODEs: rates that jump
//	peaks.go                          ODEs: turning points between steps
//	simulator.go, work.go             batches, and falling back from method to method
package equations
