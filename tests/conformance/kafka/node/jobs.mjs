// Runs the jobs that tests/conformance/filter/clients.py describes with KafkaJS.
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import kafkajs from "kafkajs";

async function consume(kafka, job) {
  const consumer = kafka.consumer({ groupId: job.client, maxWaitTimeInMs: 200 });
  await consumer.connect();
  await consumer.subscribe({ topic: job.topic, fromBeginning: true });
  let left = Number(job.count);
  await consumer.run({
    eachMessage: async ({ message }) => {
      console.log(String(message.value));
      left--;
    },
  });
  while (left > 0) await setTimeout(50);
  await consumer.disconnect();
}

async function produce(kafka, job) {
  const transactional = job.delivery === "transactional";
  const producer = kafka.producer({
    createPartitioner: kafkajs.Partitioners[job.hash === "murmur2" ? "DefaultPartitioner" : "LegacyPartitioner"],
    idempotent: transactional || job.delivery === "idempotent",
    transactionalId: transactional ? job.client : undefined,
    metadataMaxAge: 3000,
  });
  await producer.connect();
  for (let first = 0; first < Number(job.count); first += Number(job.round)) {
    const messages = Array.from({ length: Number(job.round) }, (_, offset) => first + offset).map((i) => ({
      key: i % 10 === 9 ? null : `key-${i}`,
      value: `${job.client}:${i}`,
      partition: i % Number(job.stray) === 0 ? 0 : undefined,
    }));
    const sender = transactional ? await producer.transaction() : producer;
    const acks = job.delivery === "unacknowledged" ? 0 : -1;
    let outcome = "ok";
    try {
      await sender.send({ topic: job.topic, messages, acks, compression: job.codec === "gzip" ? 1 : 0 });
      if (transactional) await sender.commit();
    } catch (error) {
      outcome = `${error.type} ${error.message}`;
      if (transactional) await sender.abort();
    }
    messages.forEach(() => console.log(outcome));
    await setTimeout(Number(job.pause));
  }
  await producer.disconnect();
}

for await (const line of createInterface({ input: process.stdin })) {
  const job = Object.fromEntries(line.split(" ").map((word) => word.split("=")));
  const sasl = job.user && { mechanism: "scram-sha-256", username: job.user, password: job.password };
  const settings = { brokers: [job.address], clientId: job.client, sasl, connectionTimeout: 30_000 };
  await (job.consume ? consume : produce)(new kafkajs.Kafka({ ...settings, logLevel: kafkajs.logLevel.NOTHING }), job);
  console.log("end");
}
