package throttle

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachRowWaitsItsOwnTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		places := New(Config{Places: 2})
		for row, want := range map[*Row]time.Duration{
			places.Crawlers: time.Second, places.Browsers: time.Second / 2, places.SearchEngine("bingbot"): 10 * time.Second, places.SearchEngine("Googlebot"): 10 * time.Second,
		} {
			began := time.Now()
			first, second, third := row.Take(t.Context()), row.Take(t.Context()), row.Take(t.Context())
			if first == nil || second == nil || third != nil || time.Since(began) != want {
				t.Errorf("%s: got %v, %v and %v in %v", row.name, first, second, third, time.Since(began))
			}
		}
		status := places.Status()
		if len(status) != 4 || status[2] != (RowStatus{Row: "Googlebot", Open: 2, MostOpen: 2, Refused: 1}) {
			t.Errorf("got %+v", status)
		}
		if places.BusyFor() != CalmAfter || New(Config{Places: 1}).BusyFor() != 0 {
			t.Errorf("busy for %v", places.BusyFor())
		}
	})
}

// use gives a place back in every way at once, which must free it only once.
func use(t *testing.T, place *Place) {
	place.Begin(t.Context())
	place.Release()
	place.Release()
	place.End()
}

func TestPlacesAreTakenInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		row := New(Config{Places: 1}).Crawlers
		held := row.TryTake()
		var order []int
		for i := range 5 {
			client, leave := context.WithCancel(t.Context())
			defer leave()
			go func() {
				if place := row.Take(client); place != nil {
					order = append(order, i)
					use(t, place)
				}
			}()
			synctest.Wait()
			if i == 2 {
				leave()
				synctest.Wait()
			}
		}
		waiting := row.status().Waiting
		use(t, held)
		synctest.Wait()
		if waiting != 4 || !slices.Equal(order, []int{0, 1, 3, 4}) || row.status() != (RowStatus{Row: "crawlers", MostOpen: 1, Refused: 1}) {
			t.Errorf("%d waited, %v were served, and then %+v", waiting, order, row.status())
		}
	})
}

func TestWorkOutlastsItsClientFor30Seconds(t *testing.T) {
	for _, leavesAfter := range []time.Duration{time.Second, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			row, began := New(Config{Places: 1}).Crawlers, time.Now()
			client, leave := context.WithTimeout(t.Context(), leavesAfter)
			defer leave()
			place := row.TryTake()
			work := place.Begin(client)
			defer place.End()

			time.Sleep(30*time.Second - time.Millisecond)
			wasFree := row.TryTake() != nil
			<-work.Done()
			if wasFree || row.TryTake() == nil || time.Since(began) != max(leavesAfter, 30*time.Second) {
				t.Errorf("with a client that leaves after %v, the work ends after %v", leavesAfter, time.Since(began))
			}
		})
	}
}

func TestDryRunOnlyCounts(t *testing.T) {
	row := New(Config{Places: 1, DryRun: true}).Browsers
	for _, place := range []*Place{row.TryTake(), row.TryTake(), row.TryTake()} {
		use(t, place)
	}
	if row.status() != (RowStatus{Row: "browsers", MostOpen: 3}) {
		t.Errorf("got %+v", row.status())
	}
}

func TestWorkWithoutAPlaceEndsWithItsClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		client, leave := context.WithTimeout(t.Context(), time.Second)
		defer leave()
		place := New(Config{Places: 1}).Crawlers.TryTake()
		work := place.Begin(client)
		defer place.End()
		place.Release()
		<-work.Done()
		if time.Since(began) != time.Second {
			t.Errorf("it ends after %v", time.Since(began))
		}
	})
}
