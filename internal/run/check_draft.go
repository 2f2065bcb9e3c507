package run

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/response/suggest"
)

// A jobDraft is a job file in the making, with a comment beside each key.
type jobDraft struct{ strings.Builder }

// set writes a key, whose indentation is part of its name.
func (d *jobDraft) set(key, value, comment string) {
	line := strings.TrimRight(key+": "+value, " ")
	if comment != "" {
		line = fmt.Sprintf("%-35s # %s", line, comment)
	}
	d.WriteString(line + "\n")
}

// offer writes a key that is commented out.
func (d *jobDraft) offer(key, value, comment string) {
	name := strings.TrimLeft(key, " ")
	d.set(key[:len(key)-len(name)]+"# "+name, value, comment)
}

// column sets a key to a column, or offers it where there is none.
func (d *jobDraft) column(key, column, comment string) {
	if column == "" {
		d.offer(key, "COLUMN", comment)
		return
	}
	d.set(key, strconv.Quote(column), comment)
}

// yamlList writes texts as a YAML list. Go's quoting is valid YAML.
func yamlList(texts []string) string {
	quoted := make([]string, len(texts))
	for n, text := range texts {
		quoted[n] = strconv.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// draftJob prints a job file that is guessed from the data.
func (r *run) draftJob(ctx context.Context) error {
	data := &r.job.Data
	guess, err := suggest.From(ctx, r.store, response.Layout{Files: data.Files, Encoding: data.Encoding, Sheet: data.Sheet})
	if err != nil {
		return err
	}
	var d jobDraft
	fmt.Fprintf(&d, "# A job to start from, guessed from the first of %d rows. Save it as job.yaml in this folder,\n"+
		"# correct it, and try it with: coordinator check --config job.yaml\n", guess.Rows)
	if guess.Items != nil {
		fmt.Fprintf(&d, "# It takes %d columns as items, from %q to %q.\n", len(guess.Items), guess.Items[0], guess.Items[len(guess.Items)-1])
	}
	if len(guess.Codes) > 0 {
		fmt.Fprintf(&d, "# The answers include %s.\n", yamlList(guess.Codes[:min(len(guess.Codes), 12)]))
	}
	d.describeData(guess)
	d.describeModel(guess)
	d.set("output", "results", "")
	_, err = io.WriteString(r.stdout, d.String())
	return err
}

func (d *jobDraft) describeData(guess *suggest.Guess) {
	layout := &guess.Layout
	files := make([]string, len(layout.Files))
	for n, path := range layout.Files {
		files[n] = shortPath(path)
	}
	d.set("data", "", "")
	d.set("  files", yamlList(files), "")
	for _, option := range [][2]string{{"  encoding", layout.Encoding}, {"  sheet", layout.Sheet}} {
		if option[1] != "" {
			d.set(option[0], strconv.Quote(option[1]), "")
		}
	}
	d.set("  layout", string(layout.Shape), "wide: a column per item; long: a row per answer; strings: a character per item")
	d.column("  id", strings.Join(layout.ID, ""), "who the examinee is")
	if layout.Shape == response.Long {
		d.column("  item", layout.Item, "")
	}
	if layout.Shape != response.Wide {
		d.column("  response", layout.Response, "")
	}
	if layout.Frequency != "" {
		d.column("  frequency", layout.Frequency, "how many examinees a row stands for")
	}
	if layout.Ignore != nil {
		d.set("  ignore", yamlList(layout.Ignore), "columns that are no items")
	}
	for _, role := range [][3]string{
		{"  group", guess.Perhaps.Group, "gives each group its own mean and sd"},
		{"  form", guess.Perhaps.Form, "with forms in the items table, a blank on one's own form is an omission"},
		{"  weight", guess.Perhaps.Weight, "sampling weights"},
	} {
		if role[1] != "" {
			d.offer(role[0], strconv.Quote(role[1]), role[2])
		}
	}
	if guess.Strays != nil {
		d.WriteString("  # The data also have these codes. If they stand for no answer, list each under one of:\n")
	}
	d.offer("  omitted", yamlList(guess.Strays), "codes for seen and skipped, which earns the lowest category")
	d.offer("  not_presented", yamlList(guess.Strays), "codes for not shown, which counts as missing, like a blank")
}

func (d *jobDraft) describeModel(guess *suggest.Guess) {
	model, others := "2pl", "or rasch, 3pl, personal-guessing"
	switch {
	case guess.Kind == suggest.Words:
		d.set("items", "items.csv", "write it: a column item, and a column key (B) or codes (never|often|always)")
	case guess.Layout.Shape == response.Strings:
		d.set("items", "items.csv", "write it: a column item, with a row for each character, and key if the answers are options")
	case guess.Kind == suggest.Numbers:
		d.offer("items", "items.csv", "if the numbers are options: columns item and key, and the model 2pl")
	default:
		d.offer("items", "items.csv", "anchors, or a model for each item")
	}
	if guess.Kind == suggest.Numbers {
		model, others = "graded", "or gpcm, pcm, nominal"
	}
	d.set("model", "", "")
	d.set("  default", model, others)
	d.offer("  alternatives", "4", "the options of a multiple-choice item; 3pl and personal-guessing need it")
}
