package table

// These names are shared by every table of runs, whoever writes or reads it.
const (
	// SeedColumn holds each run's random seed.
	SeedColumn = "seed"
	// ErrorSuffix turns a column's name into that of its standard error.
	ErrorSuffix = "_se"
)

// DerivativeColumn names the derivative of an output by an input, as in dy/dx.
func DerivativeColumn(output, input string) string { return "d" + output + "/d" + input }
