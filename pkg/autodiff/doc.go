// Package autodiff is Gamut's expression language: one parser, one
// differentiator and one batched evaluator.
//
// A [Scope] gives names their meaning and parses text into the nodes of a
// [Graph]. The graph stores equal expressions once and folds constants. It can
// be inspected ([Graph.Op], [Graph.Args], [Graph.Inputs]), rewritten
// ([Graph.Substitute]), differentiated ([Graph.Derive], [Graph.Tangents])
// and bounded by interval arithmetic ([Graph.Enclose]).
// [Graph.Compile] turns nodes into a [Program], which evaluates a whole matrix
// of points, or [Lanes] points at a time on a [Machine], which skips a long
// branch of a choice if no lane takes it.
//
// A model form adds its own calls with [Scope.Func]. Most often it answers one
// with a fresh [Graph.Input], whose value it supplies when the program runs.
//
// Every value is a float64. A condition is 1 or 0, and any number but 0 counts
// as true. From the loosest binding to the tightest, the operators are
//
//	c ? a : b
//	||  or
//	&&  and
//	not
//	<  <=  >  >=  ==  !=     0 < x < 1 means 0 < x && x < 1
//	+  -
//	*  /  %
//	-x  !x
//	^  **                    -x^2 is -(x^2), and 2^3^2 is 2^9
package autodiff
