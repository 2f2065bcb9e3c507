package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/thetagrid/thetagrid/internal/version"
)

var (
	//go:embed assets/page.html
	layout string
	//go:embed assets/page.css
	style string
	//go:embed assets/page.js
	script string
)

// A Page is a report. The functions named after the commands make its
// sections, and the command adds what it also prints in its summary.
type Page struct {
	Subject  string // the inputs, in a few words
	Verdict  string
	Facts    [][]string // a label and a text each
	Warnings []string

	title    string
	alarm    bool // the verdict is bad news
	figures  []figure
	sections []section
}

// A figure is a headline number.
type figure struct{ Value, Label string }

// A section shows its parts in the order of these fields.
type section struct {
	Heading  string
	Text     []string
	Findings []finding
	Charts   []chart
	Tables   []*table
	Gallery  *gallery
}

// A finding is a kind of fault, with what to do and the items that have it.
type finding struct {
	Flag, Meaning, Advice string
	Items, Folded         []mention
	More                  int // how many there are beyond Items
}

// A mention names an item, with the figures that earned it a flag.
type mention struct {
	Name   cell
	Reason string
}

func (s section) Anchor() string { return strings.ToLower(strings.ReplaceAll(s.Heading, " ", "-")) }

// add adds the sections that have a heading.
func (p *Page) add(sections ...section) {
	p.sections = append(p.sections, slices.DeleteFunc(sections, func(s section) bool { return s.Heading == "" })...)
}

// Write writes the page as HTML. The same results give the same bytes.
func (p *Page) Write(w io.Writer) error {
	parsed, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	code := strings.ReplaceAll(script, "\r\n", "\n") // as a browser sees it when it checks the digest
	digest := sha256.Sum256([]byte(code))
	buffered := bufio.NewWriterSize(w, 1<<18)
	err = parsed.Execute(buffered, struct {
		*Page
		Title, Version, ScriptDigest string
		Alarm                        bool
		Figures                      []figure
		Sections                     []section
		Style                        template.CSS
		Script                       template.JS
	}{p, p.title, version.String(), base64.StdEncoding.EncodeToString(digest[:]), p.alarm, p.figures, p.sections,
		template.CSS(style), template.JS(code)})
	if err != nil {
		return err
	}
	return buffered.Flush()
}
