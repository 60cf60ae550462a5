summary: A population that overshoots its limit, from steady to chaotic, counted with error (Ricker, 1954; Wood, 2010).
parameters:
  - {name: growth, min: 0.5, max: 4}  # the logarithm of the offspring of each, when they are few
  - {name: sigma, min: 0, max: 0.6}   # the noise in the growth
  - {name: phi, min: 2, max: 20}      # the mean count for a population of 1
model:
  steps: 100
  define:
    count: "poisson(phi*N)"
  states:
    - {name: N, initial: 1, next: "N*exp(growth - N + sigma*normal())"}
  outputs:
    - {name: level, value: "mean(count)"}
    - {name: spread, value: "sd(count)"}
    - {name: zeros, value: "mean(count == 0)"}
