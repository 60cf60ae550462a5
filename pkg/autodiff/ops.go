package autodiff

import "math"

// Op is the operator of a node.
type Op uint8

// The operators. Those that the language has besides are written with these:
// a > b is Less(b, a), and ceil(x) is -Floor(-x).
const (
	Const Op = iota
	Input
	Add
	Sub
	Mul
	Div
	Neg
	MulAdd // a·b + c, rounded once
	Chain  // a·b, but 0 where b is 0 even if a is infinite or NaN
	Min
	Max
	Abs
	Sqrt
	Floor
	Less
	LessEqual
	Equal
	NotEqual
	And // of conditions, as are Or and Not
	Or
	Not
	Select // b where a is not 0, and otherwise c
	Pow    // from here on, function calls and not instructions
	Exp
	Expm1
	Log
	Log1p
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2
	Sinh
	Cosh
	Tanh
	Erf
	Opaque // a function from [Graph.Opaque]
	Lookup // a curve from [Graph.Follow]

	// These are in programs alone. They skip the instructions of a branch if its
	// condition holds in no lane, or in all.
	SkipIfNone
	SkipIfAll
)

// Arity returns how many arguments the operator takes.
func (op Op) Arity() int {
	switch op {
	case Const, Input:
		return 0
	case MulAdd, Select, Opaque:
		return 3
	case Add, Sub, Mul, Div, Chain, Min, Max, Less, LessEqual, Equal, NotEqual, And, Or, Pow, Atan2:
		return 2
	}
	return 1
}

// Jumps reports whether the operator's value moves only in jumps, so that its
// derivative is zero wherever it has one.
func (op Op) Jumps() bool { return op == Floor || op == Opaque || op.isCondition() }

// Main returns which argument the vector interpreter keeps in its registers:
// the one that most often comes from the instruction before.
func (op Op) Main() int {
	switch op {
	case MulAdd:
		return 2
	case Select:
		return 1
	}
	return 0
}

// Second returns the argument that the interpreter can keep in place of the main
// one. It is the main one if there is no other.
func (op Op) Second() int {
	switch op {
	case MulAdd:
		return 0
	case Sub, Div:
		return 1
	}
	return op.Main()
}

// commutes reports whether the first two arguments may be swapped.
func (op Op) commutes() bool {
	return op == Add || op == Mul || op == MulAdd || op == Equal || op == NotEqual || op == And || op == Or
}

func (op Op) isCondition() bool { return Less <= op && op <= Not }

// elementary holds the functions of one argument that no instruction computes.
var elementary = [Opaque]func(float64) float64{
	Exp: math.Exp, Expm1: math.Expm1, Log: math.Log, Log1p: math.Log1p,
	Sin: math.Sin, Cos: math.Cos, Tan: math.Tan, Asin: math.Asin, Acos: math.Acos, Atan: math.Atan,
	Sinh: math.Sinh, Cosh: math.Cosh, Tanh: math.Tanh, Erf: math.Erf,
}

// apply defines each operator on numbers.
func (op Op) apply(a, b, c float64) float64 {
	switch op {
	case Input:
		return a
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul, And:
		return a * b
	case Div:
		return a / b
	case Neg:
		return -a
	case MulAdd:
		return math.FMA(a, b, c)
	case Chain:
		return choose(b != 0, a*b, 0)
	case Min:
		return choose(a < b || math.IsNaN(a), a, b)
	case Max, Or:
		return choose(a > b || math.IsNaN(a), a, b)
	case Abs:
		return math.Abs(a)
	case Sqrt:
		return math.Sqrt(a)
	case Floor:
		return math.Floor(a)
	case Less:
		return choose(a < b, 1, 0)
	case LessEqual:
		return choose(a <= b, 1, 0)
	case Equal:
		return choose(a == b, 1, 0)
	case NotEqual:
		return choose(a != b, 1, 0)
	case Not:
		return choose(a == 0, 1, 0)
	case Select:
		return choose(a != 0, b, c)
	case Pow:
		return math.Pow(a, b)
	case Atan2:
		return math.Atan2(a, b)
	}
	return elementary[op](a)
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}
