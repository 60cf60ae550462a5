summary: An asset's price among traders who switch to the forecasting rule that lately paid best (Brock and Hommes, 1998).
parameters:
  - {name: g2, min: 0, max: 1}     # the trend that the second rule expects
  - {name: b2, min: 0, max: 1}     # and its optimism
  - {name: g3, min: 0, max: 1}     # the trend that the third rule expects
  - {name: b3, min: -1, max: 0}    # and its pessimism
  - {name: g4, value: 1.01}        # the fourth rule only follows the trend; the first expects the fundamental price
  - {name: beta, value: 120}       # how keenly traders switch
  - {name: R, value: 1.01}         # 1 + the interest rate
  - {name: sigma, value: 0.04}     # the noise in demand
model:
  steps: 100
  define:
    # What each rule earned in the last step, times beta.
    gain: "beta*(x - R*x1)"
    u1: "gain*(-R*x1)"
    u2: "gain*(g2*x2 + b2 - R*x1)"
    u3: "gain*(g3*x2 + b3 - R*x1)"
    u4: "gain*(g4*x2 - R*x1)"
    # Each rule's following, scaled so that exp cannot overflow.
    best: "max(u1, u2, u3, u4)"
    n1: "exp(u1 - best)"
    n2: "exp(u2 - best)"
    n3: "exp(u3 - best)"
    n4: "exp(u4 - best)"
    forecast: "(n2*(g2*x + b2) + n3*(g3*x + b3) + n4*g4*x) / (n1 + n2 + n3 + n4)"
  states:
    - {name: x, initial: 0, next: "(forecast + sigma*normal())/R"}  # the price, less the fundamental price
    - {name: x1, initial: 0, next: "x"}                             # one step before
    - {name: x2, initial: 0, next: "x1"}                            # two steps before
  outputs:
    - {name: mispricing, value: "mean(x)"}
    - {name: spread, value: "sd(x)"}
    - {name: volatility, value: "sd(x - x1)"}
