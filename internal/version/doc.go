// Package version says which build of thetagrid is running.
package version
