// Package broker reaches a NATS server, or runs one inside this process. It
// knows nothing of jobs. Start with [Dial] and [Embed].
package broker
