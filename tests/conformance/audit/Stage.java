import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.serialization.StringSerializer;

/** Usage: Stage ADDRESS. Does what each line of standard input says, and answers it with one line. */
public class Stage {
  static String address;
  static Admin admin;
  static KafkaProducer<String, String> producer;
  static String source;

  public static void main(String[] arguments) throws Exception {
    address = arguments[0];
    admin = Admin.create(Map.of("bootstrap.servers", address));
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      System.out.println("done " + perform(List.of(line.split(" "))));
    }
    System.exit(0);
  }

  static String perform(List<String> words) throws Exception {
    String name = words.size() > 1 ? words.get(1) : "";
    switch (words.get(0)) {
      case "create" -> {
        NewTopic topic = new NewTopic(name, Integer.parseInt(words.get(2)), (short) 1);
        admin.createTopics(List.of(topic.configs(settings(words.subList(3, words.size()))))).all().get();
      }
      case "grow" ->
          admin.createPartitions(Map.of(name, NewPartitions.increaseTo(Integer.parseInt(words.get(2))))).all().get();
      case "drop" -> admin.deleteTopics(List.of(name)).all().get();
      case "trim" -> {
        RecordsToDelete before = RecordsToDelete.beforeOffset(Long.parseLong(words.get(2)));
        admin.deleteRecords(Map.of(new TopicPartition(name, 0), before)).all().get();
      }
      case "acl" -> admin.createAcls(List.of(acl(name, words.get(2), words.get(3), words.get(4)))).all().get();
      case "list" -> {
        return admin.listTopics().names().get().stream().sorted().toList() + " " + admin.listGroups().all().get();
      }
      case "producer" -> startProducer(name, settings(words.subList(2, words.size())));
      case "send" -> send(name, words.get(2), Long.parseLong(words.get(3)), words.subList(4, words.size()));
      case "begin" -> producer.beginTransaction();
      case "commit" -> producer.commitTransaction();
      case "abort" -> producer.abortTransaction();
      default -> throw new IllegalArgumentException(words.get(0));
    }
    return "";
  }

  static Map<String, String> settings(List<String> pairs) {
    Map<String, String> settings = new HashMap<>();
    pairs.forEach(pair -> settings.put(pair.split("=")[0], pair.split("=")[1]));
    return settings;
  }

  static AclBinding acl(String user, String permission, String operation, String topic) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
        new AccessControlEntry(
            "User:" + user, "*", AclOperation.fromString(operation), AclPermissionType.fromString(permission)));
  }

  /** The one before stays open, and so does its transaction. */
  static void startProducer(String name, Map<String, String> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("bootstrap.servers", address);
    producer = new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
    source = name;
    if (settings.containsKey("transactional.id")) {
      producer.initTransactions();
    }
  }

  /** The partition is a number, or `any`. */
  static void send(String topic, String partition, long time, List<String> keys) throws Exception {
    Integer chosen = partition.equals("any") ? null : Integer.valueOf(partition);
    var sent = keys.stream().map(key -> {
      var record = new ProducerRecord<>(topic, chosen, time, key, "the value of " + key);
      record.headers().add("source", source.getBytes(StandardCharsets.UTF_8));
      return producer.send(record);
    }).toList();
    for (var result : sent) {
      result.get();
    }
  }
}
