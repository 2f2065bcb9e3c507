// Worker serves the jobs of any coordinator on its NATS server. It needs no job
// file: it reads the data itself, within the places that --allow names.
package main
