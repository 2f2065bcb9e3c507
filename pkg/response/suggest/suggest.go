package suggest

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/response"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
	"github.com/thetagrid/thetagrid/pkg/response/internal/usual"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// A Guess is what the data seem to be.
type Guess struct {
	// Layout names the columns whose role is plain. Those that only might be
	// groups, forms or weights are in Perhaps, and under Ignore.
	Layout, Perhaps response.Layout
	Rows            int64
	Items           []string // of a wide file
	Codes           []string // the answers, sorted, without Strays
	Strays          []string // answers that look like codes for a missing one
	Kind            AnswerKind
}

// An AnswerKind says what answers seem to be.
type AnswerKind uint8

// The kinds of answers.
const (
	Scored  AnswerKind = iota // 0 and 1
	Numbers                   // ratings or points; or numbered options, which need a key
	Words                     // options that need a key, or ratings that need codes
)

// A sample is the first rows of a column.
type sample struct {
	name   string
	rows   int
	values []string // distinct; without blanks and missing marks
}

func (s *sample) seemsID() bool {
	name := strings.ToLower(s.name)
	return usual.IsOneOf(s.name, "id student examinee person pupil candidate user respondent subject learner") ||
		strings.HasSuffix(name, "_id") || strings.HasSuffix(s.name, "ID") || strings.HasSuffix(s.name, "Id") || len(s.values) == s.rows && s.rows > usual.MostCategories
}

// seemsStrings reports whether the column holds a character for each of several items.
func (s *sample) seemsStrings() bool {
	return usual.IsOneOf(s.name, "answers responses string pattern answer response") && len(s.values) > 0 &&
		!slices.ContainsFunc(s.values, func(v string) bool { return len(v) < 3 })
}

func (s *sample) seemsItem() bool {
	if usual.NeverItem(s.name) || usual.SeldomItem(s.name) || len(s.values) > usual.MostCategories {
		return false
	}
	// Whole numbers start low; options are short, or else there are few of them.
	return len(s.values) == 0 || slices.ContainsFunc(s.values, func(v string) bool {
		n, ok := code.Integer(code.Canonical(v))
		return ok && n <= usual.HighestStart || !ok && !strings.ContainsFunc(v, unicode.IsDigit)
	})
}

// From looks at the first shard of the files that a layout names.
func From(ctx context.Context, store storage.Store, layout response.Layout) (*Guess, error) {
	reader := arrowio.NewReader(store)
	data, err := layout.Open(ctx, reader)
	if err != nil {
		return nil, err
	}
	file := &data.Files[data.Chunks[0].File]
	wants := make([]arrowio.Want, len(file.Fields))
	for n := range wants {
		wants[n] = arrowio.Want{Column: n, Form: arrowio.AsLabels}
	}
	batch, err := reader.Read(ctx, data, 0, wants)
	if err != nil {
		return nil, err
	}
	samples := make([]sample, len(wants))
	for n := range samples {
		samples[n] = sample{name: file.Columns[n], rows: batch.Rows}
		for texts, v := &batch.Cells[n].Labels.Texts, 0; v < texts.Len(); v++ {
			if text := string(texts.At(v)); text != "" && !code.IsMissingMark(text) {
				samples[n].values = append(samples[n].values, text)
			}
		}
	}
	g := &Guess{Layout: layout, Rows: data.Rows()}
	g.describeAnswers(g.assign(samples))
	return g, nil
}

// assign gives the columns their roles, and returns the answers in them.
func (g *Guess) assign(samples []sample) (answers []string) {
	take := func(test func(*sample) bool) (taken sample) {
		if at := slices.IndexFunc(samples, func(c sample) bool { return test(&c) }); at >= 0 {
			taken = samples[at]
			samples = slices.Delete(samples, at, at+1)
		}
		return taken
	}
	called := func(names string) func(*sample) bool {
		return func(c *sample) bool { return usual.IsOneOf(c.name, names) }
	}
	layout := &g.Layout
	layout.Shape = response.Wide
	if layout.Item = take(called("item item_id itemid item_name question question_id problem_id")).name; layout.Item != "" {
		answer := take(called("response resp score item_score answer correct value points"))
		layout.Shape, layout.Response, answers = response.Long, answer.name, answer.values
	} else if strung := take((*sample).seemsStrings); strung.name != "" {
		layout.Shape, layout.Response = response.Strings, strung.name
		answers = strings.Split(strings.NewReplacer(" ", "", ".", "").Replace(strings.Join(strung.values, "")), "")
	}
	for _, role := range []struct {
		column *string
		names  string
	}{
		{&g.Perhaps.Group, "group country site cohort"}, {&g.Perhaps.Form, "form booklet version"},
		{&g.Perhaps.Weight, "weight wgt totwgt w_fstuwt"},
	} {
		if *role.column = take(called(role.names)).name; *role.column != "" && layout.Shape == response.Wide {
			layout.Ignore = append(layout.Ignore, *role.column)
		}
	}
	layout.Frequency = take(called("frequency freq count")).name
	if id := take(func(c *sample) bool { return c.seemsID() && (layout.Shape == response.Long || len(c.values) == c.rows) }); id.name != "" {
		layout.ID = []string{id.name}
	}
	if layout.Shape != response.Wide {
		return answers
	}
	for _, c := range samples {
		if c.seemsItem() && !c.seemsID() {
			g.Items, answers = append(g.Items, c.name), append(answers, c.values...)
		} else {
			layout.Ignore = append(layout.Ignore, c.name)
		}
	}
	return answers
}

func (g *Guess) describeAnswers(answers []string) {
	spelling := map[string]string{}
	for _, text := range slices.Backward(answers) {
		spelling[code.Canonical(text)] = text
	}
	codes := code.Sorted(spelling)
	for _, c := range codes {
		if usual.Stray(c, codes) && c != "0" {
			g.Strays = append(g.Strays, c)
			continue
		}
		g.Codes = append(g.Codes, spelling[c])
		if !code.IsNumber(c) {
			g.Kind = Words
		} else if !code.IsScore(c) {
			g.Kind = max(g.Kind, Numbers)
		}
	}
}
