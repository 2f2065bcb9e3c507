// Package page builds report.html: one file that needs no network and prints
// well. Every command's page is made of the same parts (sections, charts and
// tables), in a file named after it. Whatever comes from the data is text, never
// markup, and no part takes an examinee's id. Start with [Page.Write].
package page
