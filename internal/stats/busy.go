package stats

import "time"

// busySeconds is the backend time that fell in each of the last few seconds. Five
// seconds of it in one second are five requests at once. So a log tells that
// as well as a running site, and no request needs to be counted as it begins.
type busySeconds [32]struct {
	second int64
	busy   time.Duration
}

// add spreads a request over the seconds that it took, and returns how many
// requests are known to have been open in the busiest of them.
func (b *busySeconds) add(end time.Time, took time.Duration, weight int64) (open int64) {
	const rounding = time.Second / 2
	most, inSecond := time.Duration(0), time.Duration(end.Nanosecond())
	for second := end.Unix(); took > 0 && second > max(end.Unix()-int64(len(b)), 0); second-- {
		slot, part := &b[second%int64(len(b))], min(took, inSecond)
		if slot.second != second {
			slot.second, slot.busy = second, 0
		}
		slot.busy += part * time.Duration(weight)
		most = max(most, slot.busy)
		took -= part
		inSecond = time.Second
	}
	return max(int64((most+rounding)/time.Second), 1)
}
