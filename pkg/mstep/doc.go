// Package mstep turns expected counts into parameters: it solves eq. 10 of
// Christov and Tsvetkov by BFGS, item by item, and does the same for each group's
// ability distribution and for the distribution of guessing levels. It never sees
// an examinee.
//
// [Rules] say what is free, and lay it out as one vector. Start with [Objective.Maximise].
package mstep
