// Package problem describes what is wrong with a job or its data: the place,
// the value and the remedy. Trying again cannot cure such an error, and only
// such errors. Start with [Problem]; ask with [Is].
package problem
