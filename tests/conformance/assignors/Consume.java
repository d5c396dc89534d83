import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Starts a consumer for each line of input, "TOPIC,TOPIC NAME=VALUE...", and ends when the input does. */
public class Consume {
  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      List<String> words = List.of(line.split(" "));
      Map<String, Object> settings = new HashMap<>();
      words.stream().skip(1).forEach(setting -> settings.put(setting.split("=")[0], setting.split("=")[1]));
      Runnable consume =
          () -> {
            var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            consumer.subscribe(List.of(words.get(0).split(",")));
            while (true) {
              consumer.poll(Duration.ofSeconds(1));
            }
          };
      Thread thread = new Thread(consume);
      thread.setDaemon(true);
      thread.start();
    }
  }
}
