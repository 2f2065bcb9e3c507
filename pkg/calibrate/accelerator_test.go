package calibrate

import "testing"

// An overshoot that changes the grid, and the way back that changes it again, must not be taken for ever.
func TestASwingBetweenTwoGridsIsStopped(t *testing.T) {
	var a accelerator
	for pass := range 100 {
		x := float64(1 + pass%2)
		trial := point{Vector: []float64{x}, Objective: -x * x / 2, Gradient: []float64{-x}, Plain: []float64{x / 2}, Step: []float64{-x / 2}}
		if !a.accepts(trial.Objective, 0) && !a.excuses(trial.Objective) {
			if pass < 10 {
				t.Errorf("pass %d was rejected, though its grid was new", pass)
			}
			return
		}
		a.next(trial, true, func([]float64) bool { return true })
	}
	t.Error("every overshoot was excused")
}
