package response

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/thetagrid/thetagrid/pkg/answer"
	"github.com/thetagrid/thetagrid/pkg/arrowio"
	"github.com/thetagrid/thetagrid/pkg/problem"
	"github.com/thetagrid/thetagrid/pkg/response/internal/code"
)

// regroup sends each row of a chunk to the shard that its id hashes to.
func (r *Reader) regroup(ctx context.Context, chunk int, problems *problem.List) error {
	layout, file := &r.plan.Layout, r.plan.Data.Chunks[chunk].File
	batch, err := r.files.Read(ctx, r.plan.Data, chunk, r.plan.Sources[file].Wants)
	if err != nil {
		return err
	}
	about, answers := layout.split(batch.Cells)
	items := answers[0].Labels
	if items.Texts.Len() > answer.MaxItems {
		return tooManyItems(r.plan.Data.Files[file].Path, layout.Item)
	}
	// Rows without an id would all become one examinee.
	for n := range about.ids {
		eachMissing(about.ids[n].Labels, func(row int, text string) {
			if text == "" || len(about.ids) == 1 { // beside a pupil's number, NA is Namibia
				problems.Add(r.plan.at(place{file, batch.Places.Row(row)}, missingID(layout.ID[n], text)))
			}
		})
	}
	eachMissing(items, func(row int, text string) {
		if _, rule := r.rules.find(text); rule.Name == "" {
			problems.Add(r.plan.at(place{file, batch.Places.Row(row)}, problem.Problem{Column: layout.Item, Value: text,
				Cause: "found " + show(text) + " in place of an item's name", Remedy: "fill it in, or remove the row"}))
		}
	})

	ids := joinLabels(about.ids)
	table := logTable{
		labels:  append([]arrowio.Labels{ids, items, answers[1].Labels}, about.labels...),
		numbers: [2][]float64{about.frequency, about.weight},
	}
	var picker picker
	sections := make([][]byte, r.rows.Receivers)
	for receiver, rows := range r.rowsByReceiver(ids) {
		if len(rows) > 0 {
			s := make(section, 0, 10*len(rows))
			s.write(&table, batch.Places, rows, &picker)
			sections[receiver] = s
		}
	}
	return r.rows.Send(ctx, chunk, sections)
}

// eachMissing visits the rows that are blank or hold a missing mark.
func eachMissing(labels arrowio.Labels, visit func(row int, text string)) {
	for v := range labels.Texts.Len() {
		if text := labels.Texts.At(v); len(text) == 0 || code.IsMissingMark(string(text)) {
			for row, cell := range labels.Cells {
				if int(cell) == v {
					visit(row, string(text))
				}
			}
		}
	}
}

// joinLabels returns the id of each row of some id columns.
func joinLabels(columns []arrowio.Cells) arrowio.Labels {
	if len(columns) == 1 {
		return columns[0].Labels
	}
	var ids arrowio.Dictionary
	var id []byte
	cells := make([]int32, len(columns[0].Labels.Cells))
	for row := range cells {
		id = appendID(id[:0], len(columns), func(n int) []byte {
			labels := &columns[n].Labels
			return labels.Texts.At(int(labels.Cells[row]))
		})
		cells[row] = ids.Number(id)
	}
	return arrowio.Labels{Texts: ids.Texts, Cells: cells}
}

func (r *Reader) rowsByReceiver(ids arrowio.Labels) [][]int32 {
	receiverOf := make([]int32, ids.Texts.Len())
	for v := range receiverOf {
		receiverOf[v] = int32(r.rows.ReceiverOf(xxh3.Hash(ids.Texts.At(v))))
	}
	return groupBy(nil, pick(receiverOf, ids.Cells), r.rows.Receivers).lists()
}
