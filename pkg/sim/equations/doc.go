// Package equations simulates models written as formulas, maps, stochastic
// differential equations, ordinary differential equations and reactions.
//
// Nothing here steps one run at a time. A numerical method is written once, as
// expressions in the model's own [autodiff.Graph]: a loop of variables, each
// with a start and a next value. The one differentiator gives every variable
// its derivatives, and the loop compiles to three programs (start, step and
// finish) that keep a run in each lane.
//
//	form.go, system.go, calls.go,
//	observe.go, events.go,
//	events_order.go, reactions.go,
//	inputs.go, noises.go              the spec, parsed into a system
//	draws.go, bias.go                 random draws, and which derivatives they bias
//	loop.go, plan.go, plans.go,
//	lanes.go                          a loop, its programs, and running them
//	fixedstep.go, events_fixed.go     maps and SDEs
//	sde.go, brownian.go, refine.go    SDEs: the scheme, its noise, and how many steps it takes
//	ode.go, tolerance.go, rounding.go ODEs: step control, and the scale of each state's error
//	explicit.go, tableaux.go,
//	variational.go, rodas.go          ODEs: two explicit schemes and an implicit one
//	schemes.go, stiffness.go          ODEs: the choice among them
//	ordering.go, matrix.go            sparse factorisations
//	switches.go, crossing.go,
//	sliding.go, roots.go              ODEs: rates that jump, bend or end
//	dense.go, subdivide.go, bumps.go  ODEs: proving that a step hides nothing
//	events_ode.go, pieces.go          ODEs: events, and the knots of inputs and windows
//	peaks.go, climb.go, averages.go,
//	conditions.go                     ODEs: summaries
//	events_queue.go                   the events to come, where time is continuous
//	jump.go, jump_stepper.go,
//	jump_checks.go                    stochastic reactions, by the steps of package reactions
//	simulator.go, work.go, pilot.go   batches, and falling back from attempt to attempt
//	failure.go, kinks.go, explain.go  why a run failed, and which derivatives are blank
//
// A new scheme for ODEs supplies a trial: the states after a step, their errors,
// and an interpolant. Switches, events and peaks work from that alone.
package equations
