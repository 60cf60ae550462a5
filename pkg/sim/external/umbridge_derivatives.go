package external

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// floats is a vector whose whole numbers are written like 1.0. Python reads 1 as
// an integer, and NumPy then rounds whatever is stored in an array made from it.
type floats []float64

func (v floats) MarshalJSON() ([]byte, error) {
	text := []byte{'['}
	for i, x := range v {
		if i > 0 {
			text = append(text, ',')
		}
		start := len(text)
		if text = strconv.AppendFloat(text, x, 'g', -1, 64); !bytes.ContainsAny(text[start:], ".e") {
			text = append(text, ".0"...)
		}
	}
	return append(text, ']'), nil
}

// vectors holds the sizes of a UM-Bridge model's input or output vectors.
type vectors []int

// hold reports whether the vectors have n numbers in all.
func (v vectors) hold(n int) bool {
	for _, size := range v {
		if n -= size; size < 0 || n < 0 {
			return false
		}
	}
	return n == 0
}

func (v vectors) split(numbers []float64) (parts []floats) {
	for _, size := range v {
		parts, numbers = append(parts, numbers[:size]), numbers[size:]
	}
	return parts
}

// unit returns the vector that number i lies in, and that number's unit vector.
func (v vectors) unit(i int) (vector int, direction floats) {
	for ; i >= v[vector]; vector++ {
		i -= v[vector]
	}
	direction = make([]float64, v[vector])
	direction[i] = 1
	return vector, direction
}

// product is one question whose reply is part of a row or a column of the
// Jacobian. record takes each number of that reply.
type product struct {
	path   string
	fields object
	size   int
	record func(i int, value float64)
}

// differentiate adds the derivatives by some parameters to an answer, by rows or
// by columns, whichever takes fewer questions. One that is refused stays unknown,
// and the answer says why.
func (b *bridge) differentiate(answer *Answer, ask asker, by []int) error {
	products := b.rows(answer, by)
	if columns := b.columns(answer, by); len(products) == 0 || len(columns) > 0 && len(columns) < len(products) {
		products = columns
	}
	for _, p := range products {
		var reply struct{ Output []any }
		values := make([]float64, p.size)
		err := ask(p.path, p.fields, &reply)
		if _, refused := errors.AsType[*Failure](err); err != nil && !refused {
			return err
		} else if err == nil {
			err = about("the reply to /"+p.path, readNumbers(values, reply.Output))
		}
		if err != nil {
			answer.DerivativesError = cmp.Or(answer.DerivativesError, oneLine(err.Error()))
			continue
		}
		for i, value := range values {
			p.record(i, value)
		}
	}
	return nil
}

// rows asks for Jᵀ·sens, for each output and each input vector that is wanted.
func (b *bridge) rows(answer *Answer, by []int) (products []product) {
	next := 0
	for in, size := range b.inputs {
		first := next
		next += size
		if !b.support.Gradient || !slices.ContainsFunc(by, func(i int) bool { return first <= i && i < next }) {
			continue
		}
		for column := range b.protocol.columns {
			out, sens := b.outputs.unit(column)
			products = append(products, product{"Gradient", object{"inWrt": in, "outWrt": out, "sens": sens}, size,
				func(i int, value float64) { b.protocol.setDerivative(answer, column, first+i, value) }})
		}
	}
	return products
}

// columns asks for J·vec, for each output vector and each parameter that is wanted.
func (b *bridge) columns(answer *Answer, by []int) (products []product) {
	if !b.support.ApplyJacobian {
		return nil
	}
	next := 0
	for out, size := range b.outputs {
		first := next
		next += size
		for _, parameter := range by {
			in, vec := b.inputs.unit(parameter)
			products = append(products, product{"ApplyJacobian", object{"inWrt": in, "outWrt": out, "vec": vec}, size,
				func(i int, value float64) { b.protocol.setDerivative(answer, first+i, parameter, value) }})
		}
	}
	return products
}
