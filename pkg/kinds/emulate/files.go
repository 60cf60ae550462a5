package emulate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gamut-sim/gamut/pkg/driver"
	"github.com/gamut-sim/gamut/pkg/gp/emulator"
	"github.com/gamut-sim/gamut/pkg/kind"
	"github.com/gamut-sim/gamut/pkg/rows"
	"github.com/gamut-sim/gamut/pkg/table"
)

// Store adds an emulator's files and notes to o. lines numbers the rows of its data.
func Store(ctx context.Context, o *kind.Output, e *emulator.Emulator, summaries []emulator.Summary, lines []int) (err error) {
	if len(summaries) == 0 {
		return errors.New("the job stopped before its first fit ended")
	}
	for _, s := range summaries {
		o.Result.Head().Notes = append(o.Result.Head().Notes, s.Notes...)
	}
	if sheet := validationSheet(summaries, lines); sheet.Len() > 0 {
		o.Files[ValidationFile] = sheet.CSV()
	}
	if values, curves := seriesSheets(summaries, lines); values.Len() > 0 {
		o.Files[SeriesFile], o.Files[CurvesFile] = values.CSV(), curves.CSV()
	}
	if effects, err := e.Explain(ctx, summaries); err == nil {
		o.Files[EffectsFile] = effectsSheet(e, effects).CSV()
	} else if !errors.Is(context.Cause(ctx), driver.ErrCancelled) {
		return err
	} else {
		for _, s := range summaries { // a result has importances only with its effects
			for i := range s.Inputs {
				input := &s.Inputs[i]
				input.Importance, input.ImportanceInterval, input.MainEffect, input.MainEffectInterval = nil, nil, nil, nil
			}
		}
	}
	if o.Files[EmulatorFile], err = json.Marshal(e); err != nil {
		return fmt.Errorf("writing %s: %w", EmulatorFile, err)
	}
	return nil
}

func validationSheet(summaries []emulator.Summary, lines []int) table.Sheet {
	var (
		names   []string
		numbers rows.Matrix
	)
	for _, s := range summaries {
		for i, row := range s.Rows {
			left := s.LeftOut
			names = append(names, s.Name)
			numbers.Append([]float64{float64(lines[row]), s.Observed[i], left.Mean[i], left.SD[i], left.Lower[i], left.Upper[i]})
		}
	}
	return withNumbers(table.Sheet{{Name: "output", Text: names}}, numbers, "row", "observed", "predicted", "sd", "lower", "upper")
}

func seriesSheets(summaries []emulator.Summary, lines []int) (values, curves table.Sheet) {
	var (
		valueNames, curveNames     []string
		valueNumbers, curveNumbers rows.Matrix
	)
	for _, s := range summaries {
		if s.Series == nil {
			continue
		}
		for j, rmse := range s.Series.RMSE {
			valueNames = append(valueNames, s.Name)
			valueNumbers.Append([]float64{float64(j), s.Series.SD[j], rmse})
		}
		for _, c := range s.Series.Curves {
			for j, observed := range c.Observed {
				curveNames = append(curveNames, s.Name)
				curveNumbers.Append([]float64{float64(lines[c.Row]), float64(j), observed, c.LeftOut.Mean[j], c.LeftOut.Lower[j], c.LeftOut.Upper[j]})
			}
		}
	}
	return withNumbers(table.Sheet{{Name: "output", Text: valueNames}}, valueNumbers, "index", "sd", "rmse"),
		withNumbers(table.Sheet{{Name: "output", Text: curveNames}}, curveNumbers, "row", "index", "observed", "predicted", "lower", "upper")
}

func effectsSheet(e *emulator.Emulator, effects []emulator.Effect) table.Sheet {
	var (
		outputs, inputs, labels []string
		values                  []float64
		numbers                 rows.Matrix
	)
	for _, effect := range effects {
		for i, value := range effect.Values {
			label := ""
			if e.Space().Labels(effect.Parameter) != nil {
				label = e.Space().Format(effect.Parameter, value)
			}
			outputs, inputs = append(outputs, effect.Output), append(inputs, e.Parameters[effect.Parameter].Name)
			values, labels = append(values, value), append(labels, label)
			numbers.Append([]float64{effect.Mean[i], effect.Lower[i], effect.Upper[i]})
		}
	}
	sheet := table.Sheet{{Name: "output", Text: outputs}, {Name: "input", Text: inputs}, {Name: "value", Numbers: values}, {Name: "label", Text: labels}}
	return withNumbers(sheet, numbers, "mean", "lower", "upper")
}

// withNumbers adds the columns of a matrix to a sheet.
func withNumbers(sheet table.Sheet, numbers rows.Matrix, names ...string) table.Sheet {
	for j, name := range names {
		sheet = append(sheet, table.Column{Name: name, Numbers: numbers.Column(j)})
	}
	return sheet
}
