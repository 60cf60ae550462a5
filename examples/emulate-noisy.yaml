# An emulator of noisy runs with standard errors, a log scale, a choice and a blank cell.
kind: emulate
parameters:
  - {name: dose, min: 0.01, max: 100, scale: log}
  - {name: strain, choices: [wild, resistant]}
data:
  csv: |
    dose,strain,survival,survival_se
    0.01,wild,0.9600,0.0098
    0.03,wild,0.9075,0.0145
    0.1,wild,0.7600,0.0214
    0.3,wild,0.4825,0.0250
    1,wild,0.2550,0.0218
    3,wild,,
    10,wild,0.0550,0.0114
    30,wild,0.0100,0.0050
    100,wild,0.0025,0.0025
    0.01,resistant,0.9975,0.0025
    0.03,resistant,0.9975,0.0025
    0.1,resistant,0.9775,0.0074
    0.3,resistant,0.9200,0.0136
    1,resistant,0.8125,0.0195
    3,resistant,0.5675,0.0248
    10,resistant,0.2825,0.0225
    30,resistant,0.1400,0.0173
    100,resistant,0.0475,0.0106
