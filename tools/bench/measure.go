package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// subject is a command to time.
type subject struct {
	name, dir string
	args      []string
	stdin     []byte
	// want must be in the output, and with none the output must not hold a
	// denial, so that a fast failure is never taken for a result.
	want string
	// code is the exit code that it must give.
	code int
	// prepare runs before each run, untimed.
	prepare func()

	times, cpuTimes []float64
	// ms and cpu are the medians of the two, and mb is the peak resident memory.
	ms, cpu, mb float64
}

func (b *bench) once(s *subject, prefix ...string) float64 {
	if s.prepare != nil {
		s.prepare()
	}
	args := slices.Concat(prefix, s.args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdin = s.dir, bytes.NewReader(s.stdin)
	cmd.Env = []string{"HOME=" + filepath.Join(b.scratch, "home"), "PATH=" + filepath.Dir(b.heeler) + ":" + os.Getenv("PATH")}
	start := time.Now()
	out, err := cmd.CombinedOutput()
	elapsed := time.Since(start)
	if cmd.ProcessState.ExitCode() != s.code || !bytes.Contains(out, []byte(s.want)) || s.want == "" && bytes.Contains(out, []byte("deny")) {
		panic(fmt.Sprintf("%s: %v\n%s", s.name, err, out))
	}
	s.cpuTimes = append(s.cpuTimes, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000)
	return float64(elapsed) / float64(time.Millisecond)
}

// measure runs the subjects in turn, round after round, so that a change in the
// machine's load meets all of them alike. It prints a table.
func (b *bench) measure(rounds int, subjects ...*subject) {
	memory := filepath.Join(b.scratch, "memory")
	for _, s := range subjects {
		// This run also warms the caches. GNU time forks from a tiny process, whose
		// size would otherwise be counted as the child's.
		b.once(s, "/usr/bin/time", "-q", "-f", "%M", "-o", memory)
		s.mb = must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(memory)))), 64)) / 1024
	}
	// The order is shuffled, so that none always follows the heaviest.
	random := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		for _, i := range random.Perm(len(subjects)) {
			subjects[i].times = append(subjects[i].times, b.once(subjects[i]))
		}
	}
	fmt.Printf("| %d rounds | Median | 95th percentile | Peak memory |\n|---|---|---|---|\n", rounds)
	for _, s := range subjects {
		slices.Sort(s.times)
		s.ms, s.cpu = s.times[rounds/2], slices.Sorted(slices.Values(s.cpuTimes[len(s.cpuTimes)-rounds:]))[rounds/2]
		fmt.Printf("| %s | %.1f ms | %.1f ms | %.1f MB |\n", s.name, s.ms, s.times[rounds*95/100], s.mb)
	}
	fmt.Println()
}
