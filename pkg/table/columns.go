package table

import (
	"fmt"
	"regexp"
)

// These names are shared by every table of runs, whoever writes or reads it.
const (
	// SeedColumn holds each run's random seed.
	SeedColumn = "seed"
	// ErrorSuffix turns a column's name into that of its standard error.
	ErrorSuffix = "_se"
)

// DerivativeColumn names the derivative of an output by an input, as in dy/dx.
func DerivativeColumn(output, input string) string { return "d" + output + "/d" + input }

// SeriesColumn names point i of a series, counted from 0, as in y[3].
func SeriesColumn(series string, i int) string { return fmt.Sprintf("%s[%d]", series, i) }

var seriesColumn = regexp.MustCompile(`^(.*)\[\d+\]$`)

// SeriesOf undoes [SeriesColumn]. Any other name stays as it is.
func SeriesOf(column string) string { return seriesColumn.ReplaceAllString(column, "$1") }
