package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Sarama leaves SCRAM's arithmetic to the application, so this borrows franz-go's.
type scramClient struct {
	session sasl.Session
	first   []byte
	done    bool
}

func (c *scramClient) Begin(user, password, _ string) (err error) {
	c.session, c.first, err = scram.Auth{User: user, Pass: password}.AsSha256Mechanism().Authenticate(context.Background(), "")
	return err
}

func (c *scramClient) Step(challenge string) (string, error) {
	if challenge == "" {
		return string(c.first), nil
	}
	done, answer, err := c.session.Challenge([]byte(challenge))
	c.done = done
	return string(answer), err
}

func (c *scramClient) Done() bool { return c.done }

type straying struct {
	sarama.Partitioner
	job job
}

func (s straying) Partition(message *sarama.ProducerMessage, partitions int32) (int32, error) {
	if _, _, stray := s.job.record(message.Metadata.(int)); stray {
		return 0, nil
	}
	return s.Partitioner.Partition(message, partitions)
}

func withSarama(j job) {
	config := sarama.NewConfig()
	config.ClientID = j["client"]
	config.Metadata.RefreshFrequency = 3 * time.Second
	config.Net.SASL.Enable = j["user"] != ""
	config.Net.SASL.User, config.Net.SASL.Password = j["user"], j["password"]
	config.Net.SASL.Mechanism = sarama.SASLTypeSCRAMSHA256
	config.Net.SASL.SCRAMClientGeneratorFunc = func() sarama.SCRAMClient { return &scramClient{} }
	if j["consume"] == "" {
		produceWithSarama(j, config)
		return
	}
	config.Consumer.MaxWaitTime = 100 * time.Millisecond
	consumer := must(sarama.NewConsumer([]string{j["address"]}, config))
	defer consumer.Close()
	values := make(chan string, j.number("count"))
	for _, partition := range must(consumer.Partitions(j["topic"])) {
		reader := must(consumer.ConsumePartition(j["topic"], partition, sarama.OffsetOldest))
		defer reader.Close()
		go func() {
			for message := range reader.Messages() {
				values <- string(message.Value)
			}
		}()
	}
	for range j.number("count") {
		fmt.Println(<-values)
	}
}

func produceWithSarama(j job, config *sarama.Config) {
	hashing := sarama.NewHashPartitioner
	if j["hash"] == "murmur2" {
		hashing = sarama.NewMurmur2Partitioner
	}
	config.Producer.Partitioner = func(topic string) sarama.Partitioner { return straying{hashing(topic), j} }
	config.Producer.Return.Successes = true
	config.Producer.RequiredAcks = sarama.WaitForAll
	config.Producer.Retry.Max = 20
	check(config.Producer.Compression.UnmarshalText([]byte(j["codec"])))
	if j["delivery"] == "unacknowledged" {
		config.Producer.RequiredAcks = sarama.NoResponse
	}
	if j.isIdempotent() {
		config.Producer.Idempotent, config.Net.MaxOpenRequests = true, 1
	}
	if j.isTransactional() {
		config.Producer.Transaction.ID = j["client"]
	}
	producer := must(sarama.NewSyncProducer([]string{j["address"]}, config))
	defer func() { producer.Close() }()
	j.inRounds(func(first int, results []error) {
		if j.isTransactional() {
			check(producer.BeginTxn())
		}
		var messages []*sarama.ProducerMessage
		for offset := range results {
			key, value, _ := j.record(first + offset)
			message := &sarama.ProducerMessage{Topic: j["topic"], Value: sarama.ByteEncoder(value), Metadata: first + offset}
			if key != nil {
				message.Key = sarama.ByteEncoder(key)
			}
			messages = append(messages, message)
		}
		var failures sarama.ProducerErrors
		errors.As(producer.SendMessages(messages), &failures)
		for _, failure := range failures {
			results[failure.Msg.Metadata.(int)-first] = failure.Err
		}
		switch {
		case !j.isTransactional():
		case len(failures) == 0:
			check(producer.CommitTxn())
		case producer.AbortTxn() != nil:
			// Sarama takes the error for fatal. A new producer with the same id aborts the transaction.
			producer.Close()
			producer = must(sarama.NewSyncProducer([]string{j["address"]}, config))
		}
	})
}
