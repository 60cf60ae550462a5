package table

import (
	"bytes"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/gamut-sim/gamut/pkg/fault"
)

// MaxWorkbookBytes limits an .xlsx file's unpacked size. That is about a
// million cells, which take far more time and memory than they do as text.
const MaxWorkbookBytes = 64 << 20

// blanksChecked is how many blank cells of a sheet are checked for a formula.
const blanksChecked = 100

// readWorkbook reads the visible sheet that has content or, of several, the
// one that has the most wanted columns.
func readWorkbook(data []byte, o Options) (t *Table, err error) {
	defer func() {
		if p := recover(); p != nil { // excelize trusts the indices in a file
			t, err = nil, fault.New("", "the workbook is damaged (%v); save it again, or as CSV", p)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{
		RawCellValue: true, UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: MaxWorkbookBytes,
	})
	if err != nil || book.SheetCount == 0 {
		return nil, fault.New("", "the file is not an .xlsx workbook of at most %d MiB unpacked; save the table as CSV", MaxWorkbookBytes>>20)
	}
	defer book.Close()

	var (
		text, best = "", &sample{}
		tied       []string
		cellsLeft  = MaxCells
	)
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		sheet, err := sheetText(book, name, &cellsLeft)
		if err != nil {
			return nil, fault.New("", "sheet %s: %v", show(name), err)
		}
		switch top := takeSample(sheet, ',', o.folded()); {
		case len(top.rows) == 0 || top.wanted < best.wanted:
		case top.wanted == best.wanted && tied != nil:
			tied = append(tied, name)
		default:
			text, best, tied = sheet, top, []string{name}
		}
	}
	if len(tied) > 1 {
		return nil, fault.New("", "the table could be on any of the sheets %s; hide the others, or save it as CSV", list(tied))
	}
	return parse(text, best, o)
}

// sheetText returns a sheet's stored values as CSV, so that workbooks and text
// share one reader. It takes the cells that it makes from cellsLeft.
func sheetText(book *excelize.File, name string, cellsLeft *int) (string, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	var (
		lines                [][]byte
		widths               []int
		widest, blanks, size int
	)
	for rows.Next() {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return "", err
		}
		if err := checkFormulas(book, name, len(lines)+1, cells, &blanks); err != nil {
			return "", err
		}
		line := rowCSV(cells)
		lines, widths = append(lines, line), append(widths, len(cells))
		widest, size = max(widest, len(cells)), size+len(line)
		if len(lines)*max(widest, 1) > *cellsLeft {
			return "", tooLarge(MaxCells, "cells")
		}
		if size > MaxWorkbookBytes { // cells can share one long string
			return "", tooLarge(MaxWorkbookBytes>>20, "MiB, unpacked")
		}
	}
	*cellsLeft -= len(lines) * widest
	var text strings.Builder
	for i, line := range lines {
		text.Write(line)
		if widths[i] > 0 {
			text.WriteString(strings.Repeat(",", widest-widths[i]))
		}
		text.WriteByte('\n')
	}
	return text.String(), rows.Error()
}

func rowCSV(cells []string) []byte {
	if len(cells) > 0 && strings.HasPrefix(cells[0], "# ") {
		return nil
	}
	var line []byte
	for j, cell := range cells {
		if j > 0 {
			line = append(line, ',')
		}
		if line = appendText(line, unguard(strings.TrimSpace(cell))); len(line) > MaxWorkbookBytes {
			break
		}
	}
	return line
}

// checkFormulas refuses a formula that was saved without its value, as scripts
// save them, because it would pass for a blank. One that holds "" may mean to.
func checkFormulas(book *excelize.File, sheet string, row int, cells []string, blanks *int) error {
	for j, cell := range cells {
		if cell != "" || *blanks == blanksChecked {
			continue
		}
		*blanks++
		address, _ := excelize.CoordinatesToCellName(j+1, row)
		if formula, _ := book.GetCellFormula(sheet, address); formula != "" && !strings.Contains(formula, `""`) {
			return fault.New("", "row %d, column %d: the formula has no stored value; open the workbook in a spreadsheet and save it", row, j+1)
		}
	}
	return nil
}
