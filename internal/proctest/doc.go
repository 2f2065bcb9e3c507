// Package proctest builds thetagrid's programs and runs them as real processes,
// for tests. A package that uses it calls [Main] from its TestMain, and then
// [Start] in its tests.
package proctest
