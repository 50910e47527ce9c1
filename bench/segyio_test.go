package bench_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"rtm.example/rtm/internal/testutil/rtmtest"
	"rtm.example/rtm/io/segy"
)

// Both readers take the whole file, one gather after another, as float32, on one thread.
// They add up each gather's last sample, to show that they decode alike.
const (
	gatherTraces, traceSamples, tries = 480, 2000, 5
)

// noise writes gathers of random samples. Each format is given bits that are ordinary numbers in it.
func noise(b *testing.B, format, size, gathers int, order binary.ByteOrder) string {
	var head bytes.Buffer
	rtmtest.Must(b, segy.Encoder{Samples: traceSamples, Interval: 2000, LittleEndian: order == binary.LittleEndian}.WriteHeaders(&head, nil))
	order.PutUint16(head.Bytes()[3224:], uint16(format))
	f, err := os.Create(filepath.Join(b.TempDir(), "noise.sgy"))
	rtmtest.Must(b, err)
	w, r, trace := bufio.NewWriterSize(f, 1<<20), rand.New(rand.NewPCG(1, 2)), make([]byte, 240+size*traceSamples+2)
	_, _ = w.Write(head.Bytes()) // Flush reports
	for range gathers * gatherTraces {
		for k := range traceSamples {
			order.PutUint32(trace[min(240+size*k, len(trace)-4):], r.Uint32()&0x81ffffff|0x40100000)
		}
		_, _ = w.Write(trace[:len(trace)-2])
	}
	rtmtest.Must(b, errors.Join(w.Flush(), f.Close()))
	return f.Name()
}

func processorTime(b *testing.B) time.Duration {
	var now unix.Timespec
	rtmtest.Must(b, unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now))
	return time.Duration(now.Nano())
}

func ourPass(b *testing.B, path string) (seconds, total float64) {
	start := processorTime(b)
	f, err := segy.Open(path)
	rtmtest.Must(b, err)
	f.ReadAsStated() // The random bits look like IBM floats under every code.
	defer f.Close()
	gather := make([]float32, gatherTraces*f.Samples)
	for first := 0; first < f.Traces; first += gatherTraces {
		rtmtest.Must(b, f.Read(gather, first, 0, f.Samples))
		total += float64(gather[len(gather)-1])
	}
	return (processorTime(b) - start).Seconds(), total
}

// The files are in the page cache, so processor time is what is compared. Each reader's best pass counts. segyio reads
// as it does by default, and again through mmap, which we do without: a file server's fault would then kill the rank.
func BenchmarkReadingBesideSegyio(b *testing.B) {
	interpreter, gathers := python(b, "segyio", "segyio==1.9.14"), 100
	if testing.Short() {
		gathers = 25
	}
	for _, c := range []struct {
		name, endian string
		format, size int
	}{{"IBM", "big", 1, 4}, {"IEEE", "big", 5, 4}, {"IEEE", "little", 5, 4}, {"int32", "big", 2, 4}, {"int16", "big", 3, 2}} {
		b.Run(c.name+"-"+c.endian, func(b *testing.B) {
			path := noise(b, c.format, c.size, gathers, map[string]binary.ByteOrder{"big": binary.BigEndian, "little": binary.LittleEndian}[c.endian])
			ours, theirs, theirsMapped := math.Inf(1), math.Inf(1), math.Inf(1)
			for range tries {
				out, err := exec.Command(interpreter, "segyio_pass.py", path, c.endian, fmt.Sprint(gatherTraces)).CombinedOutput()
				var their, mapped, want float64
				if _, bad := fmt.Sscan(string(out), &their, &want, &mapped); err != nil || bad != nil {
					b.Fatalf("segyio: %v: %s", err, out)
				}
				our, total := ourPass(b, path)
				if math.Abs(total-want) > 1e-9*math.Abs(want) {
					b.Fatalf("the samples add up to %g, and segyio's to %g", total, want)
				}
				ours, theirs, theirsMapped = min(ours, our), min(theirs, their), min(theirsMapped, mapped)
			}
			millions := 1e-6 * float64(gathers*gatherTraces*traceSamples)
			b.ReportMetric(millions/ours, "Msamples/s")
			b.ReportMetric(theirs/ours, "x-segyio")
			b.ReportMetric(theirsMapped/ours, "x-segyio-mmap")
		})
	}
}
