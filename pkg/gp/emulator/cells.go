package emulator

import (
	"encoding/json"
	"errors"
	"math"

	"github.com/gamut-sim/gamut/pkg/rows"
)

// cells is a matrix that JSON holds as a list of rows, with null for NaN.
type cells rows.Matrix

func (c cells) at(i, j int) float64 { return rows.Matrix(c).At(i, j) }

func (c cells) row(i int) []float64 { return rows.Matrix(c).Row(i) }

func (c cells) pick(picked, columns []int) cells {
	part := rows.New(len(picked), len(columns))
	for i, row := range picked {
		for j, column := range columns {
			part.Row(i)[j] = c.at(row, column)
		}
	}
	return cells(part)
}

func (c cells) MarshalJSON() ([]byte, error) {
	lists := make([][]*float64, c.Rows)
	for i := range lists {
		lists[i] = make([]*float64, c.Cols)
		for j := range c.Cols {
			if !math.IsNaN(c.at(i, j)) {
				lists[i][j] = &c.Data[i*c.Cols+j]
			}
		}
	}
	return json.Marshal(lists)
}

func (c *cells) UnmarshalJSON(data []byte) error {
	var lists [][]*float64
	if err := json.Unmarshal(data, &lists); err != nil {
		return err
	}
	*c = cells{Rows: len(lists)}
	for _, list := range lists {
		if c.Cols = len(list); c.Cols != len(lists[0]) {
			return errors.New("the rows of a matrix differ in length")
		}
		for _, cell := range list {
			if cell == nil {
				cell = new(math.NaN())
			}
			c.Data = append(c.Data, *cell)
		}
	}
	return nil
}
