// Runs the jobs that drivers.py describes with Sarama, kafka-go and franz-go. A setting names the client too.
package main

import (
	"bytes"
	"context"
	"encoding/hex"
	"hash/crc32"
	"hash/fnv"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/IBM/sarama"
	kafkago "github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
)

type job struct {
	address, topic string
	keys           [][]byte
}

// A nil partitioner leaves the client at its default.
var settings = map[string]func(job){
	"sarama":                                 withSarama(nil),
	"sarama NewReferenceHashPartitioner":     withSarama(sarama.NewReferenceHashPartitioner),
	"sarama NewConsistentCRCHashPartitioner": withSarama(sarama.NewConsistentCRCHashPartitioner),
	"sarama NewCustomHashPartitioner":        withSarama(sarama.NewCustomHashPartitioner(crc32.NewIEEE)),
	"sarama NewMurmur2Partitioner":           withSarama(sarama.NewMurmur2Partitioner),

	"kafka-go":                            withKafkaGo(nil),
	"kafka-go Hash":                       withKafkaGo(&kafkago.Hash{}),
	"kafka-go ReferenceHash":              withKafkaGo(&kafkago.ReferenceHash{}),
	"kafka-go CRC32Balancer":              withKafkaGo(kafkago.CRC32Balancer{}),
	"kafka-go CRC32Balancer Consistent":   withKafkaGo(kafkago.CRC32Balancer{Consistent: true}),
	"kafka-go Murmur2Balancer":            withKafkaGo(kafkago.Murmur2Balancer{}),
	"kafka-go Murmur2Balancer Consistent": withKafkaGo(kafkago.Murmur2Balancer{Consistent: true}),

	"franz-go":                    withFranzGo(nil),
	"franz-go SaramaCompatHasher": withFranzGo(kgo.StickyKeyPartitioner(kgo.SaramaCompatHasher(fnv1a))),
	"franz-go SaramaHasher":       withFranzGo(kgo.StickyKeyPartitioner(kgo.SaramaHasher(crc32.ChecksumIEEE))),
}

func fnv1a(key []byte) uint32 {
	hash := fnv.New32a()
	hash.Write(key)
	return hash.Sum32()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func withSarama(partitioner sarama.PartitionerConstructor) func(job) {
	return func(job job) {
		config := sarama.NewConfig()
		config.Producer.Return.Successes = true
		if partitioner != nil {
			config.Producer.Partitioner = partitioner
		}
		producer, err := sarama.NewSyncProducer([]string{job.address}, config)
		check(err)
		var messages []*sarama.ProducerMessage
		for _, key := range job.keys {
			message := &sarama.ProducerMessage{Topic: job.topic, Value: sarama.StringEncoder(job.topic)}
			if key != nil {
				message.Key = sarama.ByteEncoder(key)
			}
			messages = append(messages, message)
		}
		check(producer.SendMessages(messages))
		check(producer.Close())
	}
}

func withKafkaGo(balancer kafkago.Balancer) func(job) {
	return func(job job) {
		writer := &kafkago.Writer{
			Addr: kafkago.TCP(job.address), Topic: job.topic, Balancer: balancer,
			RequiredAcks: kafkago.RequireAll, BatchTimeout: 10 * time.Millisecond,
		}
		var messages []kafkago.Message
		for _, key := range job.keys {
			messages = append(messages, kafkago.Message{Key: key, Value: []byte(job.topic)})
		}
		check(writer.WriteMessages(context.Background(), messages...))
		check(writer.Close())
	}
}

func withFranzGo(partitioner kgo.Partitioner) func(job) {
	return func(job job) {
		options := []kgo.Opt{kgo.SeedBrokers(job.address), kgo.ProducerLinger(0), kgo.ProducerBatchMaxBytes(50_000)}
		if partitioner != nil {
			options = append(options, kgo.RecordPartitioner(partitioner))
		}
		client, err := kgo.NewClient(options...)
		check(err)
		defer client.Close()
		var records []*kgo.Record
		for _, key := range job.keys {
			value := []byte(job.topic)
			if key == nil { // Large enough to move a sticky partitioner on.
				value = append(bytes.Repeat([]byte(" "), 40_000), value...)
			}
			records = append(records, &kgo.Record{Topic: job.topic, Key: key, Value: value})
		}
		check(client.ProduceSync(context.Background(), records...).FirstErr())
	}
}

func main() {
	input, err := io.ReadAll(os.Stdin)
	check(err)
	for line := range strings.Lines(string(input)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		job := job{address: os.Args[1], topic: fields[0]}
		for _, text := range strings.Split(fields[2], ",") {
			var key []byte
			if text != "-" {
				key, err = hex.AppendDecode([]byte{}, []byte(text))
				check(err)
			}
			job.keys = append(job.keys, key)
		}
		settings[fields[1]](job)
	}
}
