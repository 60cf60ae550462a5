package main

import (
	"go/ast"
	goconstant "go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// sizes are the same on amd64 and arm64.
var sizes = types.SizesFor("gc", "amd64")

// readPackage finds the types and constants that a package declares. Kernels use
// none that depend on another package, so errors from missing imports do not matter.
func readPackage(folder string) *types.Package {
	names, err := filepath.Glob(filepath.Join(folder, "*.go"))
	check(err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(filepath.Base(name), "generated") {
			file, err := parser.ParseFile(positions, name, nil, 0)
			check(err)
			files = append(files, file)
		}
	}
	scope, _ := (&types.Config{IgnoreFuncBodies: true, Error: func(error) {}}).Check(folder, positions, files, nil)
	return scope
}

func (k kernel) parse(scope *types.Package) *types.Signature {
	parsed, err := types.Eval(token.NewFileSet(), scope, token.NoPos, "func"+k.signature())
	check(err)
	return parsed.Type.(*types.Signature)
}

// declared returns an integer constant of the kernel's package.
func declared(name string) int {
	n, _ := goconstant.Int64Val(fn.scope.Scope().Lookup(name).(*types.Const).Val())
	return int(n)
}

// member returns the type and the offset in bytes of one of some fields or parameters.
func member(all []*types.Var, name string) (types.Type, int) {
	i := slices.IndexFunc(all, func(v *types.Var) bool { return v.Name() == name })
	return all[i].Type(), int(sizes.Offsetsof(all)[i])
}

func fieldsOf(t types.Type) []*types.Var {
	return slices.Collect(t.Underlying().(*types.Struct).Fields())
}

// argument is a parameter, or a part of one.
type argument struct {
	types.Type
	expression string // in Go
	name       string // of its word in the frame, as go vet knows that
	offset     int    // of that word
	indirect   bool   // the word points to a struct,
	field      int    // which has the argument at this offset
}

// find follows a path of fields and indices from a parameter, such as "s.x.0".
func find(path string) *argument {
	steps := strings.Split(path, ".")
	a := &argument{expression: steps[0], name: steps[0]}
	a.Type, a.offset = member(fn.arguments, steps[0])
	if pointer, ok := a.Type.(*types.Pointer); ok && len(steps) > 1 {
		a.Type, a.indirect = pointer.Elem(), true
	}
	for _, step := range steps[1:] {
		offset := 0
		if index, err := strconv.Atoi(step); err == nil {
			a.Type, a.expression = a.Underlying().(*types.Array).Elem(), a.expression+"["+step+"]"
			offset = index * int(sizes.Sizeof(a.Type))
		} else {
			a.Type, offset = member(fieldsOf(a.Type), step)
			a.expression += "." + step
		}
		a.descend(step, offset)
	}
	return a
}

func (a *argument) descend(part string, offset int) {
	if a.indirect {
		a.field += offset
	} else {
		a.name, a.offset = a.name+"_"+part, a.offset+offset
	}
}

func (a *argument) isSlice() bool {
	_, ok := a.Type.(*types.Slice)
	return ok
}

func (a *argument) load() *register {
	in := instruction{op: "argument", argument: a}
	in.result = &register{class: integers, origin: &in}
	return emit(in)
}

// integer returns an int argument.
func integer(path string) *register { return find(path).load() }

// length returns the length of a slice argument.
func length(path string) *register {
	a := find(path)
	a.descend("len", 8)
	a.Type, a.expression = types.Typ[types.Int], "len("+a.expression+")"
	return a.load()
}

// pointer returns the start of a slice or an array, taken as one run of elements.
func pointer(path string) address {
	a := find(path)
	if a.isSlice() {
		a.descend("base", 0)
	}
	base := a.load()
	base.slice = a
	return address{base: base}
}

// number returns a vector with a parameter's bits in every lane.
func number(name string) *register {
	return invariant(name, instruction{op: "number", argument: find(name)})
}

// result ends a kernel with an integer, or with the first lane of a vector.
func result(r *register) {
	emit(instruction{op: "result", operands: []*register{r}})
	emit(instruction{op: "return"})
}
