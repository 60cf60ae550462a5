package external

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// A path within an argument is quoted, or ends at a shell's punctuation.
	doubleQuoted = regexp.MustCompile(`"([^"]+)"`)
	singleQuoted = regexp.MustCompile(`'([^']+)'`)
	afterEquals  = regexp.MustCompile(`=(.+)`)
	bareWord     = regexp.MustCompile("([^\\s\"'`=,;|&<>()\\[\\]]+)")
	listItem     = regexp.MustCompile("([^\\s\"'`=,;|&<>()\\[\\]:@]+)")
	afterOption  = regexp.MustCompile(`(?:^|\s)-\pL(\S+)`)
)

// namedPaths returns all that a command could mean as a file, whether or not
// there is one: its programs, and each argument and word within one. A word is
// also tried in each folder that is named, as after cd, and with each label of
// a choice that is a placeholder in it.
func (p *Protocol) namedPaths(args []string) []string {
	var words []string
	for _, arg := range args {
		words = append(words, arg)
		for _, pattern := range []*regexp.Regexp{doubleQuoted, singleQuoted, afterEquals, bareWord, listItem, afterOption} {
			for _, match := range pattern.FindAllStringSubmatch(arg, -1) {
				words = append(words, match[1])
			}
		}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	for i, name := range p.parameters {
		for _, word := range words {
			for _, label := range p.space.Labels(i) {
				if filled := strings.ReplaceAll(word, "{"+name+"}", label); filled != word && len(words) < mostWords {
					words = append(words, filled)
				}
			}
		}
	}
	var paths []string
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, "~/"); ok {
			word = "$HOME/" + rest
		}
		paths = append(paths, word, os.ExpandEnv(word))
		if program, err := exec.LookPath(word); err == nil {
			paths = append(paths, program)
		}
		if info, err := os.Stat(word); err == nil && info.IsDir() {
			for _, inner := range words {
				paths = append(paths, filepath.Join(word, inner))
			}
		}
	}
	for i, path := range paths {
		paths[i] = filepath.Clean(path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// mostWords bounds the combinations of labels in a word with many placeholders.
const mostWords = 10_000

// sourceFile matches the names of source code.
var sourceFile = regexp.MustCompile(`(?i)\.(py|r|jl|m|sh|bash|awk|js|ts|rb|pl|lua|c|cc|cpp|f|f90|go|rs|java|nlogox?|mo|stan)$`)
