templates:
  input.dat: input.tmpl
outputs:
  amplitude: {file: output.dat, pattern: AMPLITUDE}
  lag: {file: output.dat, after: PHASE, column: 2, row: last}
