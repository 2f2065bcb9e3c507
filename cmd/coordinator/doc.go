// Coordinator calibrates and scores tests by item response theory. It does the
// work in its own process, or shares it out to workers over NATS.
// Run "coordinator --help" for its commands.
package main
