package driver

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// gob writes nothing for a zero, so three kinds of value come back changed: a
// pointer to a zero as nil, an empty slice or map as nil, and −0 as 0. A
// checkpoint therefore lists their paths, such as "1/*Outputs/0/Below/".

// findZeros returns the path of each value in the parts that gob may change.
func findZeros(parts ...any) (paths []string) {
	walk(reflect.ValueOf(parts), nil, func(v reflect.Value, path []byte) {
		if gobMayChange(v) {
			paths = append(paths, string(path))
		}
	})
	slices.Sort(paths)
	return paths
}

func gobMayChange(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer:
		return !v.IsNil() && (v.Elem().IsZero() || gobMayChange(v.Elem()))
	case reflect.Slice, reflect.Map:
		return !v.IsNil() && v.Len() == 0
	case reflect.Float32, reflect.Float64:
		return v.Float() == 0 && math.Signbit(v.Float())
	}
	return false
}

// restoreZeros puts back in the decoded parts what findZeros found.
func restoreZeros(paths []string, parts ...any) {
	walk(reflect.ValueOf(parts), nil, func(v reflect.Value, path []byte) {
		if _, lost := slices.BinarySearch(paths, string(path)); !lost || !v.CanSet() || !v.IsZero() {
			return
		}
		switch v.Kind() {
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		case reflect.Map:
			v.Set(reflect.MakeMap(v.Type()))
		case reflect.Float32, reflect.Float64:
			v.SetFloat(math.Copysign(0, -1))
		}
	})
}

// walk visits v, and then all that is exported within it. It passes over the
// elements of a list of numbers or strings, which gob writes exactly.
func walk(v reflect.Value, path []byte, visit func(v reflect.Value, path []byte)) {
	visit(v, path)
	switch v.Kind() {
	case reflect.Interface:
		walk(v.Elem(), path, visit)
	case reflect.Pointer:
		walk(v.Elem(), append(path, '*'), visit)
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() {
				walk(v.Field(i), append(append(path, field.Name...), '/'), visit)
			}
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < v.Len() && !isScalar(v.Type().Elem()); i++ {
			walk(v.Index(i), append(strconv.AppendInt(path, int64(i), 10), '/'), visit)
		}
	case reflect.Map:
		for entry := v.MapRange(); !isScalar(v.Type().Elem()) && entry.Next(); {
			element := reflect.New(v.Type().Elem()).Elem() // a map's own cannot be set
			element.Set(entry.Value())
			walk(element, fmt.Appendf(path, "%#v/", entry.Key()), visit)
			v.SetMapIndex(entry.Key(), element)
		}
	}
}

func isScalar(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}
