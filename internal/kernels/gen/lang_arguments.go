package main

import (
	"go/ast"
	goconstant "go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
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
	require(i >= 0, "nothing is called "+name)
	return all[i].Type(), int(sizes.Offsetsof(all)[i])
}

// fieldsOf returns the fields of a struct, or of one that is pointed to.
func fieldsOf(t types.Type) []*types.Var {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return slices.Collect(t.Underlying().(*types.Struct).Fields())
}

// argument is a parameter, or a field of the struct that one points to.
type argument struct {
	types.Type
	expression string // in Go
	name       string // of its word in the frame, as go vet knows that
	offset     int    // of that word
	indirect   bool   // the word points to a struct,
	field      int    // which has the argument at this offset
}

// find returns the argument that a Go expression such as "x" or "s.a.data" names.
func find(expression string) *argument {
	names := strings.Split(expression, ".")
	a := &argument{expression: expression, name: names[0], indirect: len(names) > 1}
	a.Type, a.offset = member(fn.arguments, names[0])
	_, isPointer := a.Type.(*types.Pointer)
	require(isPointer || !a.indirect, "pass "+names[0]+" by its address")
	for _, name := range names[1:] {
		t, offset := member(fieldsOf(a.Type), name)
		a.Type, a.field = t, a.field+offset
	}
	return a
}

// descend moves to one word of a slice's header.
func (a *argument) descend(word string, offset int) {
	if a.indirect {
		a.field += offset
	} else {
		a.name, a.offset = a.name+"_"+word, a.offset+offset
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
func integer(name string) *register { return find(name).load() }

// length returns the length of a slice argument.
func length(name string) *register {
	a := find(name)
	a.descend("len", 8)
	a.Type, a.expression = types.Typ[types.Int], "len("+a.expression+")"
	return a.load()
}

// pointer returns the start of a slice or an array, taken as one run of elements.
func pointer(name string) address {
	a := find(name)
	if a.isSlice() {
		a.descend("base", 0)
	}
	base := a.load()
	base.slice = a
	return address{base: base}
}

// pointers holds the start of each parameter that is not a number.
type pointers map[string]address

func allPointers() pointers {
	all := pointers{}
	for _, p := range fn.arguments {
		if _, isNumber := p.Type().(*types.Basic); !isNumber {
			all[p.Name()] = pointer(p.Name())
		}
	}
	return all
}

// number returns a vector with a parameter's bits in every lane.
func number(name string) *register {
	return invariant(name, instruction{op: "number", argument: find(name)})
}

// result ends a kernel with an integer, or with the first lane of a vector of float64.
func result(r *register) { emit(instruction{op: "result", operands: []*register{r}}) }
