// Package response turns the cells of data files into checked, coded answers.
// It gives cells their meaning, whatever the layout, and refuses what it would
// have to guess at. File formats are the business of arrowio.
//
// A coordinator makes a [Plan] and calls [Examine], which sends a few [Step]s
// over all shards and returns the [Codebook]. A worker's [Reader] does those
// steps, and loads a shard as a [Raw], which a [Coding] from the codebook turns
// into an answer.Shard.
package response
