package run

import (
	"context"
	"slices"

	"github.com/thetagrid/thetagrid/internal/page"
	"github.com/thetagrid/thetagrid/internal/report"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

const reportFile = "report.html"

// writePage drafts the report about some inputs, headed by what the summary
// says so far.
func (r *run) writePage(ctx context.Context, p *page.Page, inputs ...string) error {
	var names []string
	for _, path := range inputs {
		names = append(names, storage.Base(path))
	}
	p.Subject, p.Warnings = report.Names(slices.Compact(names)), r.record.Warnings
	if p.Verdict == "" {
		p.Verdict, p.Facts = r.summary.Verdict, r.summary.Facts()
	}
	return r.write(ctx, reportFile, p.Write)
}
