// The partitioners of @platformatic/kafka, whose producer takes their result modulo the count, and of kafka-node.
import { readFileSync } from "node:fs";
import { compatibilityPartitioner, defaultPartitioner } from "@platformatic/kafka";
import kafkaNode from "kafka-node";

const count = Number(process.argv[3]);
const place = {
  platformatic: (key) => defaultPartitioner({}, key) % count,
  "platformatic-compatibility": (key) => compatibilityPartitioner({}, key) % count,
  "kafka-node": (key) => new kafkaNode.KeyedPartitioner().getPartition([...Array(count).keys()], key),
}[process.argv[2]];

for (const hex of readFileSync(0, "utf8").split("\n").slice(0, -1)) {
  console.log(place(Buffer.from(hex, "hex")));
}
