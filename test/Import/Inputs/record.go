// Wrote go-cpu.pprof and go-heap.pprof, under Go 1.26: go run -trimpath record.go
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var sink uint64

// The compiler inlines this.
func mix(x uint64) uint64 { return (x ^ x>>29) * 0x9e3779b97f4a7c15 }

//go:noinline
func spin(rounds int) {
	x := sink + 1
	for i := 0; i < rounds; i++ {
		x = mix(x)
	}
	sink = x
}

//go:noinline
func descend(depth int) {
	spin(20_000_000)
	if depth > 0 {
		descend(depth - 1)
	}
}

//go:noinline
func allocate(size int) []byte { return make([]byte, size) }

//go:noinline
func keep() {
	kept = make([][]byte, 0, 10)
	for i := 0; i < 10; i++ {
		kept = append(kept, allocate(4096))
	}
}

//go:noinline
func waste() {
	for i := 0; i < 100; i++ {
		allocate(1024)
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1
	keep()
	waste()
	runtime.GC()
	pprof.WriteHeapProfile(create("go-heap.pprof"))

	pprof.StartCPUProfile(create("go-cpu.pprof"))
	pprof.Do(context.Background(), pprof.Labels("thread", "1"), func(context.Context) { descend(3) })
	pprof.Do(context.Background(), pprof.Labels("thread", "2"), func(context.Context) { spin(60_000_000) })
	pprof.StopCPUProfile()
}
