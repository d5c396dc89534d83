// Runs the jobs that tests/conformance/filter/clients.py describes, with the client that its argument names.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
)

type job map[string]string

func (j job) number(name string) int { return must(strconv.Atoi(j[name])) }

func (j job) isTransactional() bool { return j["delivery"] == "transactional" }

func (j job) isIdempotent() bool { return j.isTransactional() || j["delivery"] == "idempotent" }

func (j job) record(i int) (key, value []byte, stray bool) {
	if i%10 != 9 {
		key = fmt.Appendf(nil, "key-%d", i)
	}
	return key, fmt.Appendf(nil, "%s:%d", j["client"], i), j.number("stray") > 0 && i%j.number("stray") == 0
}

// Calls send for each round, which fills in an error for each record that failed.
func (j job) inRounds(send func(first int, results []error)) {
	for first := 0; first < j.number("count"); first += j.number("round") {
		results := make([]error, j.number("round"))
		send(first, results)
		aborted := j.isTransactional() && errors.Join(results...) != nil
		for _, err := range results {
			switch {
			case err != nil:
				fmt.Println(err)
			case aborted:
				fmt.Println("aborted")
			default:
				fmt.Println("ok")
			}
		}
		time.Sleep(time.Duration(j.number("pause")) * time.Millisecond)
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	run := map[string]func(job){"sarama": withSarama, "franz": withFranz}[os.Args[1]]
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		j := job{}
		for word := range strings.FieldsSeq(lines.Text()) {
			name, value, _ := strings.Cut(word, "=")
			j[name] = value
		}
		run(j)
		fmt.Println("end")
	}
}
