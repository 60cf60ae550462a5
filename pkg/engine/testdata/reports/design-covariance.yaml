# pictures: design
kind: design
size: 2
method: greedy
covariance:
  csv: |
    north,south,<i>east</i>,west
    4,2,1,0
    2,3,1,1
    1,1,5,2
    0,1,2,2
