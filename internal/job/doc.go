// Package job turns a job file, THETAGRID_* variables and flags into one
// checked, typed [Job]. It reads no data. Start with [Load].
//
// A key is a field of Job. Its comment is its line in the manual and in the
// JSON Schema, and its tags are its rules:
//
//	key      its name
//	default  its value when nothing sets it, in YAML
//	oneof    the words it takes, joined by |
//	range    the numbers it takes, as an interval: [1,500] or (0,)
//	is       path (made absolute), secret (never shown), url (shown without its
//	         credentials), required, or model (the name of an item model)
//
// Run go generate after changing one.
package job

//go:generate go test -run TestManualAndSchemaAreCurrent . -update
