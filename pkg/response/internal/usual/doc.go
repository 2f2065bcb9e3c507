// Package usual knows what items and answers usually look like, and what they do not.
package usual
