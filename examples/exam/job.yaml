# A made-up exam: 24 multiple-choice items under the personal guessing model and
# two graded proofs, taken by 4,000 examinees in two regions. The answers were
# drawn from true-items.csv and true-groups.csv, in this folder, by
#
#   coordinator simulate --config job.yaml --items true-items.csv --set groups=true-groups.csv --output drawn
data:
  files: [responses.parquet]
  id: student
  group: region
items: key.csv
model:
  default: personal-guessing
  alternatives: 4
scores:
  estimators: [eap, wle]
  scale: {intercept: 500, slope: 100, min: 200, max: 800, round: 10}
simulate:
  examinees: 4000
output: results
