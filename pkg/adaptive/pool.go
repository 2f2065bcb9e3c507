package adaptive

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/thetagrid/thetagrid/pkg/grid"
	"github.com/thetagrid/thetagrid/pkg/item"
	"github.com/thetagrid/thetagrid/pkg/score"
)

// A Pool is the items from which tests choose. It serves many goroutines.
type Pool struct {
	items    []item.Item
	guessing grid.Guessing
	scorer   *score.Scorer
	critical []float64 // each item's θ_g, or −Inf

	binWidth float64
	rankings sync.Map // bin → []bound
	ranked   atomic.Int64
}

// NewPool returns a pool of calibrated items. EAP and MAP assume the prior; only
// personal guessing items need a distribution of guessing levels.
func NewPool(items []item.Item, prior grid.Normal, guessing grid.Guessing) *Pool {
	p := &Pool{items: items, critical: make([]float64, len(items)), binWidth: 1}
	p.scorer = score.New(score.Request{Items: items, Prior: prior, Guessing: guessing})
	if score.HasGuessing(items) {
		p.guessing = guessing
	}
	for i, it := range items {
		var has bool
		if p.critical[i], has = it.CriticalAbility(); !has {
			p.critical[i] = math.Inf(-1)
		}
		p.binWidth = min(p.binWidth, binLogits/steepness(it)/math.Sqrt(float64(it.Categories-1)))
	}
	return p
}

// steepness returns an item's discrimination in logits, on which all models compare.
func steepness(it item.Item) float64 { return math.Abs(it.Slope()) * it.Model.Traits().LogitsPerUnit() }

// Within a bin of abilities and guessing levels, no item's information passes the
// chord between its values at the two ends, at the lowest level, by more than binSlack.
const (
	binLogits, binLevels, binSlack = 0.05, 0.02, 1.001

	maxRanked = 1 << 22 // entries of all rankings kept
)

type bin struct{ ability, level float64 }

// A bound is a line above an item's information, from one end of a bin to the other.
type bound struct {
	item     int
	from, to float64
}

func (b bound) highest() float64 { return max(b.from, b.to) }

// A ranked item comes with its information.
type ranked struct {
	item        int
	information float64
}

func moreInformative(a, b ranked) int {
	return cmp.Or(cmp.Compare(b.information, a.information), a.item-b.item)
}

func (p *Pool) information(i int, theta, guessing float64) float64 {
	return score.PrecisionAt(p.items[i:i+1], theta, guessing).Information
}

// ranking returns the bounds of all items in a bin, the highest first.
func (p *Pool) ranking(key bin) []bound {
	if known, ok := p.rankings.Load(key); ok {
		return known.([]bound)
	}
	ranking, from, level := make([]bound, len(p.items)), key.ability*p.binWidth, key.level*binLevels
	for i := range ranking {
		ranking[i] = bound{i, binSlack * p.information(i, from, level), binSlack * p.information(i, from+p.binWidth, level)}
	}
	slices.SortFunc(ranking, func(a, b bound) int { return moreInformative(ranked{a.item, a.highest()}, ranked{b.item, b.highest()}) })
	if p.ranked.Add(int64(len(ranking))) <= maxRanked {
		p.rankings.Store(key, ranking)
	}
	return ranking
}

// best returns, in the room given, the n most informative of the allowed items. It
// evaluates only those whose bound could still get them a place.
func (p *Pool) best(room []ranked, n int, theta, guessing float64, allowed func(i int) bool) []ranked {
	key := bin{math.Floor(theta / p.binWidth), math.Floor(guessing / binLevels)}
	best, along, toBeat := room[:0], theta/p.binWidth-key.ability, math.Inf(-1)
	for _, b := range p.ranking(key) {
		if b.highest() <= toBeat {
			break
		}
		if b.from+along*(b.to-b.from) <= toBeat || !allowed(b.item) {
			continue
		}
		exact := ranked{b.item, p.information(b.item, theta, guessing)}
		at, _ := slices.BinarySearchFunc(best, exact, moreInformative)
		if best = slices.Insert(best, at, exact)[:min(len(best)+1, n)]; len(best) == n {
			toBeat = best[n-1].information
		}
	}
	return best
}
