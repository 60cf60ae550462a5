package autodiff

// Add returns a + b.
func (g *Graph) Add(a, b Node) Node { return g.Apply(Add, a, b) }

// Sub returns a − b.
func (g *Graph) Sub(a, b Node) Node { return g.Apply(Sub, a, b) }

// Mul returns a·b.
func (g *Graph) Mul(a, b Node) Node { return g.Apply(Mul, a, b) }

// Div returns a/b.
func (g *Graph) Div(a, b Node) Node { return g.Apply(Div, a, b) }

// If returns yes where the condition holds, and otherwise no. A NaN in the
// branch not taken reaches neither the value nor its derivatives.
func (g *Graph) If(condition, yes, no Node) Node { return g.Apply(Select, condition, yes, no) }

// Neg returns −a.
func (g *Graph) Neg(a Node) Node { return g.Apply(Neg, a) }

// Abs returns |a|.
func (g *Graph) Abs(a Node) Node { return g.Apply(Abs, a) }

// Not returns whether the condition a fails.
func (g *Graph) Not(a Node) Node { return g.Apply(Not, a) }

// Min returns the lesser of a and b, or NaN if either is.
func (g *Graph) Min(a, b Node) Node { return g.Apply(Min, a, b) }

// Max returns the greater of a and b, or NaN if either is.
func (g *Graph) Max(a, b Node) Node { return g.Apply(Max, a, b) }

// Less returns the condition a < b.
func (g *Graph) Less(a, b Node) Node { return g.Apply(Less, a, b) }

// LessEqual returns the condition a ≤ b.
func (g *Graph) LessEqual(a, b Node) Node { return g.Apply(LessEqual, a, b) }

// Equal returns the condition a = b.
func (g *Graph) Equal(a, b Node) Node { return g.Apply(Equal, a, b) }

// And returns whether both conditions hold.
func (g *Graph) And(a, b Node) Node { return g.Apply(And, a, b) }

// Or returns whether either condition holds.
func (g *Graph) Or(a, b Node) Node { return g.Apply(Or, a, b) }

// Sign returns −1, 0 or 1.
func (g *Graph) Sign(a Node) Node { return g.Sub(g.Less(Zero, a), g.Less(a, Zero)) }

// Round returns the nearest whole number, with halves going up.
func (g *Graph) Round(a Node) Node { return g.Apply(Floor, g.Add(a, g.Const(0.5))) }

// Scale returns factor·a.
func (g *Graph) Scale(factor float64, a Node) Node { return g.Mul(g.Const(factor), a) }

// IsFinite returns the condition that a is neither infinite nor NaN.
func (g *Graph) IsFinite(a Node) Node { return g.Equal(g.Sub(a, a), Zero) }

// AddProduct returns sum + a·b, rounded once. Unlike [Graph.Mul] it drops a
// product with [Zero], which keeps sparse sums of derivatives sparse.
func (g *Graph) AddProduct(sum, a, b Node) Node {
	if a == Zero || b == Zero {
		return sum
	}
	return g.Apply(MulAdd, a, b, sum)
}
