// Package trials puts the real programs on trial as a cluster. Its tests kill,
// freeze and cut off each party; its benchmarks measure scale.
//
//	go test ./internal/trials -run Schedules -schedules 200 -parallel 6 -timeout 1h
//	go test ./internal/trials -run none -bench . -benchtime 1x -timeout 2h
package trials
