summary: A chemical reaction that settles or cycles, as an ODE (Prigogine and Lefever, 1968).
parameters:
  - {name: a, min: 0.5, max: 2}   # the supply of x
  - {name: b, min: 0.5, max: 5}   # how fast x turns into y; it cycles where b > 1 + a^2
model:
  duration: 200
  states:
    - {name: x, initial: 1, rate: "a - (b + 1)*x + x^2*y"}
    - {name: y, initial: 1, rate: "b*x - x^2*y"}
  outputs:
    - {name: swing, value: "amplitude(x)", window: [120, 200]}
    - {name: cycle, value: "period(x)", window: [120, 200]}
