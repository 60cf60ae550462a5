# pictures: validation effects effects-2
kind: emulate
inputs: ["<img src=x onerror=alert(1)>", kind]
data:
  csv: |
    <img src=x onerror=alert(1)>,kind,"</title>""β""",growth,flat
    0.0,a,0.02,1.0,7
    0.1,<b>,1.13,1.6,7
    0.2,a,0.18,2.8,7
    0.3,<b>,1.33,4.4,7
    0.4,a,0.41,7.5,7
    0.5,<b>,1.46,12,7
    0.6,a,0.55,20,7
    0.7,<b>,1.66,,7
    0.8,a,0.70,55,7
    0.9,<b>,1.79,90,7
