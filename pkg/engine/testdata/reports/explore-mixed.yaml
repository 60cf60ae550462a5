# pictures: outputs importance regimes named parameters failures learning
kind: explore
budget: {runs: 600}
samples: 400
behaviours: [{name: "<i>large</i>", where: "size > 50 && dose == 4"}]
parameters:
  - {name: a, min: -1, max: 1}
  - {name: rate, min: 1e-6, max: 1, scale: log}
  - {name: n, min: 1, max: 8, type: integer}
  - {name: policy, choices: ["<script>alert(1)</script>", "=1+1", "NA", "маски & \"co\""]}
  - {name: dose, choices: [0.50, 1, 4]}
  - {name: K, value: 100}
constraints: ["a + rate <= 1"]
model:
  outputs:
    - {name: root, value: "sqrt(a + 0.5)*dose + 0.05*normal()"}
    - {name: size, value: "K*rate*n", scale: log}
    - {name: tail, value: "1/(a + 0.001*policy)", min: -20, max: 20}
    - {name: fixed, value: "K"}
