package knots

import "sync"

// inHalves works on the even and on the odd numbers below count at once. Two threads repay their
// start on work of a few milliseconds, and a fixed number keeps every sum the same on any machine.
func inHalves(count int, work func(half, n int)) {
	each := func(half int) {
		for n := half; n < count; n += 2 {
			work(half, n)
		}
	}
	var other sync.WaitGroup
	other.Go(func() { each(1) })
	each(0)
	other.Wait()
}
