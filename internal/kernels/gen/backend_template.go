package main

import (
	"fmt"
	"regexp"
	"strings"
)

// templates holds a back end's text for each operation, and for special cases of it.
// In the text {0} is the result, {1} to {4} are the operands, and {@} is the memory.
// Capitals before the digit, as in {X0}, put another prefix on the register's number.
type templates map[string]string

// lookUp returns the text for the first of an operation's special cases that has one.
func (t templates) lookUp(op string, cases ...string) string {
	for _, c := range cases {
		if text, ok := t[op+" "+c]; ok {
			return text
		}
	}
	if _, ok := t[op]; !ok {
		check(fmt.Errorf("%s: no instruction for %s %q", fn.form(fn.level), op, cases))
	}
	return t[op]
}

var registerInTemplate = regexp.MustCompile(`\{[A-Z]*\d\}`)

// fill puts an instruction's registers, and pairs of other words, into a template.
func (in *instruction) fill(template string, name func(*register) string, words ...string) string {
	template = strings.NewReplacer(append(words, "{label}", fmt.Sprint("l", in.label))...).Replace(template)
	return registerInTemplate.ReplaceAllStringFunc(template, func(word string) string {
		prefix, r := word[1:len(word)-2], append([]*register{in.result}, in.operands...)[word[len(word)-2]-'0']
		return either(prefix == "", name(r), fmt.Sprint(prefix, r.n))
	})
}

// onIntegers reports whether an instruction makes an integer or, making nothing, starts from one.
func (in *instruction) onIntegers() bool {
	if in.result != nil {
		return in.result.class == integers
	}
	return len(in.operands) == 0 || in.operands[0].class == integers
}

// special names what sets an instruction apart from others of its operation.
func (in *instruction) special() string {
	switch {
	case in.at.mask != nil:
		return "masked"
	case in.op == "constant" && in.pattern == 0:
		return "zero"
	case in.argument != nil && in.argument.indirect:
		return "indirect"
	}
	return fmt.Sprint(in.at.bytes)
}
