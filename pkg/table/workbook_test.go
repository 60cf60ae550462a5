package table

import (
	"testing"

	"github.com/xuri/excelize/v2"
)

// workbook returns a file whose first sheet holds the clean table from B3 on,
// after edit has changed it.
func workbook(t *testing.T, edit func(book *excelize.File) error) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for address, row := range map[string][]any{
		"B1": {"Survey"}, "B3": {"site", "x", "y"}, "B4": {"a", 0.5, -1.234}, "B5": {"b", 2, 1500}, "B6": {"c", 3.25},
	} {
		check(book.SetSheetRow("Sheet1", address, &row))
	}
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	check(err)
	check(book.SetCellStyle("Sheet1", "C4", "D6", rounded))
	_, err = book.NewSheet("Notes")
	check(err)
	check(edit(book))
	data, err := book.WriteToBuffer()
	check(err)
	return data.String()
}

func TestWorkbook(t *testing.T) {
	expectTidy(t, "stored values", workbook(t, func(*excelize.File) error { return nil }), Options{}, clean)

	noted := workbook(t, func(book *excelize.File) error { return book.SetCellValue("Notes", "A1", "by Ann") })
	expectTidy(t, "the sheet with the wanted columns", noted, Options{Want: []string{"x"}}, clean)
	_, err := tidy(noted, Options{})
	expectFault(t, "two sheets", err, `"Sheet1", "Notes"`)

	_, err = tidy(workbook(t, func(book *excelize.File) error { return book.SetCellFormula("Sheet1", "D6", "C6*2") }), Options{})
	expectFault(t, "a formula without a value", err, "row 6, column 4")

	_, err = tidy(workbook(t, func(book *excelize.File) error { return book.SetCellValue("Sheet1", "XFD9000", 1) }), Options{})
	expectFault(t, "a far cell", err, "50000000 cells")
}
