# A dose-response curve with a choice, an integer and log scales. The effect lies between 0 and 1.
# ceiling: 0
kind: explore
parameters:
  - {name: dose, min: 1e-4, max: 1e4, scale: log}
  - {name: half, min: 1e-2, max: 1e2, scale: log}
  - {name: hill, min: 1, max: 8, type: integer}
  - {name: route, choices: [oral, vein, skin]}
model:
  define: {taken: "dose * if(route == \"vein\", 1, if(route == \"oral\", 0.3, 0.01))"}
  outputs: [{name: effect, value: "1/(1 + (half/taken)^hill)"}]
