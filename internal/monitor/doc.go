// Package monitor serves health checks and Prometheus metrics over HTTP.
// Start with [Coordinator] or [Worker].
package monitor
