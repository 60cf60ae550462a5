// Package table is the one reader and writer of tables.
//
// [Read] takes a file as people save it, and gives what the tidy file would or
// a fault that says where and why it cannot. It turns bytes into text, picks
// the separator from a sample of rows, finds the header in that sample, and
// then notes where each cell lies in one pass. A [Sheet] is a table to write.
package table
