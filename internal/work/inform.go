package work

import "github.com/thetagrid/thetagrid/pkg/covariance"

// Inform sums the observed information, for standard errors.
var Inform = declare("inform", func(r *Viewed[covariance.Request]) mapper[covariance.Sums] {
	return overPatterns(r.View, r.Request.Layout(), covariance.NewTables(r.Request).Add)
}, (*covariance.Sums).Merge)
