# pictures: design
kind: design
size: 4
criterion: entropy
method: greedy
scaling: earth
candidates:
  columns: [latitude, longitude]
  table:
    csv: |
      site,latitude,longitude
      </text><script>alert(1)</script>,-16.1,178.1
      Ψαρά & <b>,-16.2,-178.9
      東京,-18.8,178.2
      Ridge,-17.4,179.6
      Reef,-17.1,179.9
      "Far ""Rock""",-18.9,-179.1
