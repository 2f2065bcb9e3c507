# Section 7 of the Law School Admission Test: 1,000 examinees on five items, as
# 32 patterns with their counts. Published by R. D. Bock and M. Lieberman (1970).
data:
  files: [lsat7.csv]
  frequency: count
model:
  default: 2pl
output: results/lsat7
