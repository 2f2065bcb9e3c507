// Package answer holds coded answers in memory, in the one form that all the
// mathematics reads. Its size follows the answers given, never examinees × bank.
// It knows no file and no model. Start with [Shard] or [FromRows].
package answer
