// Package grid holds the populations, and the quadrature over ability θ and
// guessing level ϑ on which their integrals become sums. It knows no answers.
// Start with [Purpose.Plan], and then [Plan.Grid].
package grid
