package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// templates holds a back end's text for each operation, and for special cases of it.
// In the text {0} is the result, {1} to {4} are the operands, and {@} is the memory.
// Capitals before the digit, as in {X0}, put another prefix on the register's number.
type templates map[string]string

// lookUp returns the text for a case of an operation, and prefers the level's own.
// A special case never falls back on the plain one, which might touch more memory.
func (t templates) lookUp(op, special string) string {
	key := strings.TrimSpace(op + " " + special)
	text := cmp.Or(t[key+" "+fn.level.String()], t[key])
	require(text != "", "no instruction for "+key)
	return text
}

var registerInTemplate = regexp.MustCompile(`\{[A-Z]*\d\}`)

// fill puts an instruction's registers, and pairs of other words, into a template.
func (in *instruction) fill(template string, name func(*register) string, words ...string) string {
	template = strings.NewReplacer(append(words, "{label}", string(in.label))...).Replace(template)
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

// special names what sets an instruction apart from others of its operation, if anything does.
func (in *instruction) special() string {
	switch {
	case in.at.mask != nil:
		return "masked"
	case in.op == "constant" && in.pattern == 0:
		return "zero"
	case in.argument != nil && in.argument.indirect:
		return "indirect"
	}
	return either(in.at.bytes == 0, "", fmt.Sprint(in.at.bytes))
}
