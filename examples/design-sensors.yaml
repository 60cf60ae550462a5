# Five rain gauges to add to two, among made-up sites on both sides of longitude 180.
kind: design
size: 5
criterion: variance
scaling: earth
kernel: {type: matern32, theta: 0.008, nugget: 0.05}   # theta per kilometre
candidates:
  columns: [latitude, longitude]
  table:
    csv: |
      site,latitude,longitude
      North Reef,-16.1,179.1
      Copra Wharf,-16.4,179.4
      Lighthouse,-16.2,-179.9
      Mission,-16.8,179.9
      Airstrip,-16.7,-179.8
      Salt Lake,-16.7,179.5
      West Cape,-16.8,178.5
      Ridge,-16.6,178.9
      Pearl Farm,-17.3,179.4
      School,-17.2,-179.0
      Quarry,-17.7,178.8
      Turtle Bay,-17.7,-179.3
      Ferry,-18.0,179.3
      Clinic,-18.2,-178.8
      Sandbar,-18.1,178.5
      Old Mill,-17.5,178.2
      Lagoon,-18.6,179.9
      South Point,-18.9,-179.8
      Far Rock,-19.0,178.3
      Market,-17.8,178.0
keep:
  csv: |
    latitude,longitude
    -18.1,178.5
    -16.7,-179.8
