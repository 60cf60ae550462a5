# The next three runs to make, given eight that were made elsewhere.
kind: design
size: 3
parameters:
  - {name: speed, min: 0, max: 10}
  - {name: load, min: 1, max: 5}
data:
  csv: |
    speed,load,wear
    0.5,2,2.0248
    1.5,4.5,4.9806
    2.5,1,1.2748
    3,3,4.1352
    4,5,8.0623
    5,1.5,2.8062
    6,3.5,7.5067
    9,2.5,7.5416
