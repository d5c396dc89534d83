import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.v5.MessageId;
import org.apache.pulsar.client.api.v5.Producer;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.apache.pulsar.client.api.v5.schema.Schema;
import org.apache.pulsar.common.scalable.ScalableTopicHashing;

/**
 * Usage: Clients SERVICE_URL. Pulsar's own producers and consumers, run by a command on each line of standard input.
 * Each gets one line that starts with "=" in reply.
 *
 * <p>"stream TOPIC N" and "checkpoint TOPIC N" add idle consumers. "send TOPIC KEY..." gives each key's
 * SEGMENT:BUCKET_HASH. "load TOPIC RATE KEY..." adds that many messages a second from then on.
 */
public class Clients {
  static final Map<String, Producer<byte[]>> PRODUCERS = new HashMap<>();
  static final List<Object> CONSUMERS = new ArrayList<>();
  static final byte[] VALUE = new byte[8];
  static PulsarClient client;

  public static void main(String[] arguments) {
    try (BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      client = PulsarClient.builder().serviceUrl(arguments[0]).build();
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        List<String> words = List.of(line.split(" "));
        System.out.println("= " + run(words.get(0), "topic://" + words.get(1), words.subList(2, words.size())));
      }
    } catch (Exception failure) {
      failure.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  static String run(String command, String topic, List<String> rest) throws Exception {
    if (command.equals("send")) {
      return send(producer(topic), rest);
    }
    int count = Integer.parseInt(rest.get(0));
    if (command.equals("load")) {
      addLoad(producer(topic), count, rest.subList(1, rest.size()));
      return "";
    }
    for (int i = 0; i < count; i++) {
      CONSUMERS.add(command.equals("stream")
          ? client.newStreamConsumer(Schema.bytes()).topic(topic).subscriptionName("group").subscribe()
          : client.newCheckpointConsumer(Schema.bytes()).topic(topic).consumerGroup("group").create());
    }
    return "";
  }

  static Producer<byte[]> producer(String topic) throws Exception {
    if (!PRODUCERS.containsKey(topic)) {
      PRODUCERS.put(topic, client.newProducer(Schema.bytes()).topic(topic).create());
    }
    return PRODUCERS.get(topic);
  }

  static String send(Producer<byte[]> producer, List<String> keys) throws Exception {
    List<String> places = new ArrayList<>();
    for (String key : keys) {
      MessageId acknowledged = producer.newMessage().key(key).value(VALUE).send();
      Method segmentId = acknowledged.getClass().getDeclaredMethod("segmentId");
      segmentId.setAccessible(true);
      int hash = ScalableTopicHashing.murmur(key.getBytes(StandardCharsets.UTF_8));
      places.add(segmentId.invoke(acknowledged) + ":" + ScalableTopicHashing.entryBucketHash(hash));
    }
    return String.join(" ", places);
  }

  static void addLoad(Producer<byte[]> producer, int rate, List<String> keys) {
    AtomicInteger sent = new AtomicInteger();
    Runnable sendNext =
        () -> producer.async().newMessage().key(keys.get(sent.getAndIncrement() % keys.size())).value(VALUE).send();
    Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(sendNext, 0, 1000 / rate, TimeUnit.MILLISECONDS);
  }
}
