package run

import (
	"testing"

	"github.com/thetagrid/thetagrid/internal/job"
	"github.com/thetagrid/thetagrid/pkg/diagnose"
	"github.com/thetagrid/thetagrid/pkg/storage"
)

// The study of false alarms runs with the library's limits, so a job must have the same.
func TestAJobHasTheUsualLimits(t *testing.T) {
	j, err := job.Load(t.Context(), storage.New(), job.Sources{})
	if err != nil {
		t.Fatal(err)
	}
	if got := diagnose.Limits(j.Diagnostics.Limits); got != diagnose.UsualLimits() {
		t.Errorf("a job has the limits %+v, want %+v", got, diagnose.UsualLimits())
	}
}
