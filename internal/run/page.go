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

// writeReport drafts a calibration's report, once the summary is complete.
func (c *calibration) writeReport(ctx context.Context) error {
	if c.diagnosis == nil {
		return nil
	}
	c.stage("reporting")
	p := page.Calibrate(page.Calibration{Table: c.table, Groups: c.groups, Fit: c.result, Diagnosis: c.diagnosis,
		Examinees: c.record.Examinees, Tolerance: c.job.Estimation.Tolerance})
	for _, fact := range c.summary.Facts() { // the page has its own way to say the others
		if slices.Contains([]string{"Model", "Scale", "Guessing", "Fit", "Released"}, fact[0]) {
			p.Facts = append(p.Facts, fact)
		}
	}
	return c.writePage(ctx, p, c.job.Data.Files...)
}
