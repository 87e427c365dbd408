// Go's side of the benchmark. Each test prints the seconds that one piece of its work takes.
package synctest_test

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var count = flag.Int("count", 1, "pieces of work")

func printSeconds(work func()) {
	start := time.Now()
	work()
	fmt.Println(time.Since(start).Seconds() / float64(*count))
}

func TestSleep(t *testing.T) {
	printSeconds(func() {
		synctest.Test(t, func(t *testing.T) {
			for range *count {
				time.Sleep(10 * time.Millisecond)
			}
		})
	})
}

func TestSleepers(t *testing.T) {
	printSeconds(func() {
		synctest.Test(t, func(t *testing.T) {
			for index := range *count {
				go time.Sleep(time.Duration(index*7919%*count) * time.Millisecond)
			}
			time.Sleep(time.Duration(*count) * time.Millisecond)
			synctest.Wait()
		})
	})
}

type debouncer struct {
	mutex   sync.Mutex
	cancel  context.CancelFunc
	queries []string
}

func (d *debouncer) key(text string) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.cancel != nil {
		d.cancel()
	}
	ctx, cancel := context.WithCancel(context.Background())
	d.cancel = cancel
	go func() {
		select {
		case <-ctx.Done():
		case <-time.After(300 * time.Millisecond):
			d.mutex.Lock()
			defer d.mutex.Unlock()
			d.queries = append(d.queries, text)
		}
	}()
}

func TestDebounce(t *testing.T) {
	printSeconds(func() {
		for range *count {
			synctest.Test(t, func(t *testing.T) {
				var d debouncer
				for _, text := range []string{"a", "ab", "abc"} {
					d.key(text)
					time.Sleep(100 * time.Millisecond)
				}
				time.Sleep(300 * time.Millisecond)
				d.mutex.Lock()
				defer d.mutex.Unlock()
				if len(d.queries) != 1 {
					t.Fatal(d.queries)
				}
			})
		}
	})
}

func TestPingPong(t *testing.T) {
	printSeconds(func() {
		synctest.Test(t, func(t *testing.T) {
			ping, pong := make(chan struct{}), make(chan struct{})
			go func() {
				for range *count / 2 {
					<-ping
					pong <- struct{}{}
				}
			}()
			for range *count / 2 {
				ping <- struct{}{}
				<-pong
			}
		})
	})
}
