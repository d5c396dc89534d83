package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

var franzCodecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// A job may also cap the versions of `produce` and `metadata`.
func franzOptions(j job) []kgo.Opt {
	options := []kgo.Opt{kgo.SeedBrokers(j["address"]), kgo.ClientID(j["client"])}
	if j["user"] != "" {
		options = append(options, kgo.SASL(scram.Auth{User: j["user"], Pass: j["password"]}.AsSha256Mechanism()))
	}
	if j["produce"] != "" {
		versions := kversion.Stable()
		versions.SetMaxKeyVersion(0, int16(j.number("produce")))
		versions.SetMaxKeyVersion(3, int16(j.number("metadata")))
		options = append(options, kgo.MaxVersions(versions))
	}
	return options
}

func withFranz(j job) {
	if j["consume"] == "" {
		produceWithFranz(j)
		return
	}
	client := must(kgo.NewClient(append(franzOptions(j), kgo.ConsumeTopics(j["topic"]))...))
	defer client.Close()
	for left := j.number("count"); left > 0; {
		for _, record := range client.PollFetches(context.Background()).Records() {
			fmt.Println(string(record.Value))
			left--
		}
	}
}

func produceWithFranz(j job) {
	hashing := kgo.StickyKeyPartitioner(nil).ForTopic("")
	partitioner := kgo.BasicConsistentPartitioner(func(string) func(*kgo.Record, int) int {
		return func(record *kgo.Record, partitions int) int {
			if record.Partition == 0 {
				return 0
			}
			return hashing.Partition(record, partitions)
		}
	})
	options := append(franzOptions(j), kgo.RecordPartitioner(partitioner), kgo.ManualFlushing(),
		kgo.ProducerBatchCompression(franzCodecs[j["codec"]]), kgo.ProducerBatchMaxBytes(1024),
		kgo.MetadataMinAge(time.Second), kgo.MetadataMaxAge(3*time.Second))
	switch {
	case j.isTransactional():
		options = append(options, kgo.TransactionalID(j["client"]))
	case j["delivery"] == "unacknowledged":
		options = append(options, kgo.DisableIdempotentWrite(), kgo.RequiredAcks(kgo.NoAck()))
	case !j.isIdempotent():
		options = append(options, kgo.DisableIdempotentWrite(), kgo.RecordRetries(1))
	}
	client := must(kgo.NewClient(options...))
	defer client.Close()
	ctx := context.Background()
	j.inRounds(func(first int, results []error) {
		if j.isTransactional() {
			check(client.BeginTransaction())
		}
		var answered sync.WaitGroup
		for offset := range results {
			key, value, stray := j.record(first + offset)
			record := &kgo.Record{Topic: j["topic"], Key: key, Value: value, Partition: -1}
			if stray {
				record.Partition = 0
			}
			answered.Add(1)
			client.Produce(ctx, record, func(_ *kgo.Record, err error) { results[offset] = err; answered.Done() })
		}
		check(client.Flush(ctx))
		answered.Wait()
		if j.isTransactional() {
			check(client.EndTransaction(ctx, errors.Join(results...) == nil))
		}
	})
}
