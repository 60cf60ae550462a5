summary: The flow of water through a borehole between two aquifers, a standard test of emulators (Harper and Gupta, 1983).
parameters:
  - {name: rw, min: 0.05, max: 0.15}     # radius of the borehole, m
  - {name: r, min: 100, max: 50000}      # radius of influence, m
  - {name: Tu, min: 63070, max: 115600}  # transmissivity of the upper aquifer, m²/year
  - {name: Hu, min: 990, max: 1110}      # head of the upper aquifer, m
  - {name: Tl, min: 63.1, max: 116}      # transmissivity of the lower aquifer, m²/year
  - {name: Hl, min: 700, max: 820}       # head of the lower aquifer, m
  - {name: L, min: 1120, max: 1680}      # length of the borehole, m
  - {name: Kw, min: 9855, max: 12045}    # conductivity of the borehole, m/year
model:
  define:
    reach: "log(r/rw)"
  outputs:
    - name: y                            # m³/year
      value: "2*pi*Tu*(Hu - Hl) / (reach*(1 + 2*L*Tu/(reach*rw^2*Kw) + Tu/Tl))"
