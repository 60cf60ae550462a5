# Mean outcomes of an epidemic at chosen points, with their derivatives and standard errors.
kind: simulate
model: {builtin: sir}
points:
  csv: |
    I0,beta,gamma
    0.05,0,0.1
    0.05,0.01,0.1
    0.05,0.02,0.1
    0.05,0.05,0.1
replicates: 1000
derivatives: true
