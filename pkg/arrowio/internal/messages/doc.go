// Package messages reads the flatbuffers that frame Arrow IPC: Message.fbs,
// Schema.fbs and File.fbs of the Arrow format.
//
// arrow-go gives a batch's length only by decoding the batch, and allocates
// whatever count a damaged schema claims. This package gives the lengths, and
// checks those counts first. Like the flatbuffers library, it panics on an
// offset that is out of range. It does no I/O.
package messages
