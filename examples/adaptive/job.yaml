# The comparison that Samejima (1998) asks for: each of her devices alone, and all
# together, against the usual design. docs/adaptive.md describes the pool and the results.
items: pool-3pl.csv
adaptive:
  truth: truth.csv
  abilities: [-3, -2, -1, 0, 1, 2, 3]
  replications: 4000
  designs:
    - name: usual
      estimator: mle
      select: &choice {models: [3pl]}
      stop: &information {rule: information, se: 0.3, max_items: 40}

    # Section II: less noise from guessing.
    - {name: ogive, items: pool-ogive.csv, estimator: mle, select: {models: [ogive]}, stop: *information}
    - {name: unique-maximum, estimator: mle, select: {models: [3pl], unique_maximum: true}, stop: *information}

    # Section III: the first items.
    - {name: flat-start, start: {low_discrimination: 3}, estimator: mle, select: *choice, stop: *information}
    - {name: graded-start, start: {graded: 3}, estimator: mle, select: *choice, stop: *information}

    # Section IV: the estimator.
    - {name: wle, estimator: wle, select: *choice, stop: *information}
    - {name: mle-lord, estimator: mle-lord, select: *choice, stop: *information}
    - {name: mle-samejima, estimator: mle-samejima, select: *choice, stop: *information}

    # Section V: when to stop.
    - {name: upsilon, estimator: mle, select: *choice, stop: {rule: upsilon, se: 0.3, max_items: 40}}
    - {name: xi, estimator: mle, select: *choice, stop: &xi {rule: xi, se: 0.3, max_items: 40}}

    # All together: with the normal ogive, or with the 3PL above its critical ability.
    - {name: all-ogive, items: pool-ogive.csv, start: {graded: 3}, estimator: wle, select: {models: [ogive]}, stop: *xi}
    - {name: all-3pl, start: {graded: 3}, estimator: wle, select: {models: [3pl], unique_maximum: true}, stop: *xi}
