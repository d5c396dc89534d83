import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.coordinator.group.api.assignor.ConsumerGroupPartitionAssignor;
import org.apache.kafka.coordinator.group.api.assignor.GroupSpec;
import org.apache.kafka.coordinator.group.api.assignor.MemberAssignment;
import org.apache.kafka.coordinator.group.api.assignor.MemberSubscription;
import org.apache.kafka.coordinator.group.api.assignor.SubscribedTopicDescriber;
import org.apache.kafka.coordinator.group.api.assignor.SubscriptionType;
import org.apache.kafka.coordinator.group.assignor.UniformAssignor;

/**
 * Runs Kafka's own assignors. A line of input is a group's name, its topics as "a=3 b=4", and its members after each
 * rebalance as "ID:INSTANCE:a,b ...", all separated by tabs. A line of output is JSON: the group's partition of
 * __consumer_offsets, and each assignor's last result.
 */
public class Assign {
  record Member(String id, Optional<String> instanceId, List<String> topics) implements MemberSubscription {
    static Member parse(String text) {
      String[] parts = text.split(":");
      return new Member(parts[0], Optional.of(parts[1]).filter(id -> !id.isEmpty()), List.of(parts[2].split(",")));
    }

    public Optional<String> rackId() {
      return Optional.empty();
    }

    public Set<Uuid> subscribedTopicIds() {
      return topics.stream().map(Assign::topicId).collect(Collectors.toSet());
    }
  }

  record Spec(Map<String, Member> members, Map<String, MemberAssignment> held) implements GroupSpec {
    public Collection<String> memberIds() {
      return members.keySet();
    }

    public SubscriptionType subscriptionType() {
      boolean equal = members.values().stream().map(Member::subscribedTopicIds).distinct().count() == 1;
      return equal ? SubscriptionType.HOMOGENEOUS : SubscriptionType.HETEROGENEOUS;
    }

    public boolean isPartitionAssigned(Uuid topic, int partition) {
      return memberIds().stream()
          .anyMatch(id -> memberAssignment(id).partitions().getOrDefault(topic, Set.of()).contains(partition));
    }

    public boolean isPartitionAssignable(Uuid topic, int partition) {
      return true;
    }

    public MemberSubscription memberSubscription(String id) {
      return members.get(id);
    }

    public MemberAssignment memberAssignment(String id) {
      // The assignor knows an immutable map by this wrapper's class.
      Map<Uuid, Set<Integer>> partitions =
          Collections.unmodifiableMap(held.containsKey(id) ? held.get(id).partitions() : Map.of());
      return () -> partitions;
    }
  }

  record Topics(Map<Uuid, Integer> counts) implements SubscribedTopicDescriber {
    public int numPartitions(Uuid topic) {
      return counts.get(topic);
    }

    public Set<String> racksForPartition(Uuid topic, int partition) {
      return Set.of();
    }
  }

  static Uuid topicId(String name) {
    return new Uuid(7, name.hashCode());
  }

  @SuppressWarnings("removal") // The only way to make a ConsumerGroupMetadata without a broker.
  static Map<String, List<TopicPartition>> onClients(
      Supplier<ConsumerPartitionAssignor> make, Map<String, Integer> topics, List<List<Member>> history) {
    Node node = new Node(1, "unused", 1);
    Node[] replicas = {node};
    List<PartitionInfo> partitions = new ArrayList<>();
    topics.forEach(
        (topic, count) -> {
          for (int partition = 0; partition < count; partition++) {
            partitions.add(new PartitionInfo(topic, partition, node, replicas, replicas));
          }
        });
    Cluster cluster = new Cluster("cluster", List.of(node), partitions, Set.of(), Set.of());
    Map<String, ConsumerPartitionAssignor> assignors = new HashMap<>();
    Map<String, List<TopicPartition>> held = new HashMap<>();
    int generation = 0;
    for (List<Member> members : history) {
      // A cooperative assignor first takes partitions away, and hands them out in a further round.
      for (boolean revoked = true; revoked; generation++) {
        Map<String, Subscription> subscriptions = new HashMap<>();
        for (Member member : members) {
          var userData =
              assignors.computeIfAbsent(member.id, id -> make.get()).subscriptionUserData(new HashSet<>(member.topics));
          var owned = held.getOrDefault(member.id, List.of());
          var subscription = new Subscription(member.topics, userData, owned, generation, Optional.empty());
          subscription.setGroupInstanceId(member.instanceId);
          subscriptions.put(member.id, subscription);
        }
        var result = make.get().assign(cluster, new GroupSubscription(subscriptions)).groupAssignment();
        held.clear();
        for (Member member : members) {
          var metadata = new ConsumerGroupMetadata("group", generation + 1, member.id, member.instanceId);
          assignors.get(member.id).onAssignment(result.get(member.id), metadata);
          held.put(member.id, result.get(member.id).partitions());
        }
        int read = members.stream().flatMap(member -> member.topics.stream()).distinct().mapToInt(topics::get).sum();
        revoked = held.values().stream().mapToInt(List::size).sum() < read;
      }
    }
    return held;
  }

  static Map<String, List<TopicPartition>> onBroker(
      ConsumerGroupPartitionAssignor assignor, Map<String, Integer> topics, List<List<Member>> history) {
    Map<Uuid, Integer> counts = new HashMap<>();
    topics.forEach((topic, count) -> counts.put(topicId(topic), count));
    Map<String, MemberAssignment> held = Map.of();
    for (List<Member> members : history) {
      Spec spec = new Spec(members.stream().collect(Collectors.toMap(Member::id, member -> member)), held);
      held = assignor.assign(spec, new Topics(counts)).members();
    }
    Map<String, List<TopicPartition>> result = new HashMap<>();
    held.forEach(
        (id, assignment) -> {
          List<TopicPartition> partitions = result.computeIfAbsent(id, unused -> new ArrayList<>());
          for (String topic : topics.keySet()) {
            for (int partition : assignment.partitions().getOrDefault(topicId(topic), Set.of())) {
              partitions.add(new TopicPartition(topic, partition));
            }
          }
        });
    return result;
  }

  static <T> String jsonObject(Map<String, T> map, java.util.function.Function<T, String> value) {
    return map.entrySet().stream()
        .map(entry -> '"' + entry.getKey() + "\":" + value.apply(entry.getValue()))
        .collect(Collectors.joining(",", "{", "}"));
  }

  static String json(Map<String, List<TopicPartition>> held) {
    return jsonObject(
        held, list -> list.stream().map(at -> "[\"" + at.topic() + "\"," + at.partition() + "]").toList().toString());
  }

  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      List<String> cells = List.of(line.split("\t"));
      Map<String, Integer> topics = new TreeMap<>();
      for (String topic : cells.get(1).split(" ")) {
        topics.put(topic.split("=")[0], Integer.parseInt(topic.split("=")[1]));
      }
      List<List<Member>> history = new ArrayList<>();
      for (String members : cells.subList(2, cells.size())) {
        history.add(List.of(members.split(" ")).stream().map(Member::parse).toList());
      }
      var serverRange = new org.apache.kafka.coordinator.group.assignor.RangeAssignor();
      Map<String, String> answers =
          Map.of(
              "offsetsPartition", String.valueOf(Utils.abs(cells.get(0).hashCode()) % 50),
              "range", json(onClients(RangeAssignor::new, topics, history)),
              "roundrobin", json(onClients(RoundRobinAssignor::new, topics, history)),
              "sticky", json(onClients(StickyAssignor::new, topics, history)),
              "cooperative-sticky", json(onClients(CooperativeStickyAssignor::new, topics, history)),
              "uniform", json(onBroker(new UniformAssignor(), topics, history)),
              "server-range", json(onBroker(serverRange, topics, history)));
      System.out.write((jsonObject(answers, text -> text) + "\n").getBytes(StandardCharsets.UTF_8));
    }
    System.out.flush();
  }
}
