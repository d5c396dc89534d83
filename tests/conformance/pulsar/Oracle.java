import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.broker.service.scalable.AutoScaleConfig;
import org.apache.pulsar.broker.service.scalable.AutoScaleDecision;
import org.apache.pulsar.broker.service.scalable.AutoScalePolicyEvaluator;
import org.apache.pulsar.broker.service.scalable.ScalableTopicController;
import org.apache.pulsar.broker.service.scalable.SegmentLayout;
import org.apache.pulsar.broker.service.scalable.SegmentLoadSample;
import org.apache.pulsar.common.policies.data.AutoScalePolicyOverride;
import org.apache.pulsar.common.scalable.SegmentInfo;
import org.apache.pulsar.common.scalable.SegmentLoadStats;
import org.apache.pulsar.common.util.FieldParser;

/** Usage: Oracle decide|resolve COUNT. Prints seeded cases as JSON lines, each with the answer of Pulsar's classes. */
public class Oracle {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Random RANDOM = new Random(501);
  static final long NOW = 1_000_000_000L;
  static final int CASES_FOR_A_BROKER = 100;

  public static void main(String[] arguments) throws Exception {
    Map<String, Object> brokerLayer = Map.of();
    for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
      brokerLayer = i % CASES_FOR_A_BROKER == 0 ? layer() : brokerLayer;
      System.out.println(JSON.writeValueAsString(arguments[0].equals("decide") ? snapshot() : resolution(brokerLayer)));
    }
  }

  @SafeVarargs
  static <T> T oneOf(T... choices) {
    return choices[RANDOM.nextInt(choices.length)];
  }

  static Map<String, Object> object(Object... namesAndValues) {
    Map<String, Object> members = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      members.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return members;
  }

  static AutoScalePolicyOverride override(Map<String, Object> layer) {
    return JSON.convertValue(layer, AutoScalePolicyOverride.class);
  }

  static Map<String, Object> fields(AutoScaleConfig c) {
    return object("enabled", c.enabled(), "maxSegments", c.maxSegments(), "minSegments", c.minSegments(),
        "maxDagDepth", c.maxDagDepth(), "splitCooldownSeconds", c.splitCooldown().toSeconds(),
        "mergeCooldownSeconds", c.mergeCooldown().toSeconds(), "mergeWindowSeconds", c.mergeWindow().toSeconds(),
        "splitMsgRateInThreshold", c.splitMsgRateIn(), "splitBytesRateInThreshold", (long) c.splitBytesRateIn(),
        "splitMsgRateOutThreshold", c.splitMsgRateOut(), "splitBytesRateOutThreshold", (long) c.splitBytesRateOut(),
        "mergeMsgRateInThreshold", c.mergeMsgRateIn(), "mergeBytesRateInThreshold", (long) c.mergeBytesRateIn(),
        "mergeMsgRateOutThreshold", c.mergeMsgRateOut(), "mergeBytesRateOutThreshold", (long) c.mergeBytesRateOut(),
        "splitVsRebucketMinMsgRateInThreshold", c.splitVsRebucketMinMsgRateIn(),
        "rebucketCooldownSeconds", c.rebucketCooldown().toSeconds());
  }

  static final Map<String, Object> DEFAULTS = fields(AutoScaleConfig.fromBrokerConfig(new ServiceConfiguration()));

  /** A few fields, at multiples of their defaults that meet and cross each other's. */
  static Map<String, Object> layer() {
    Map<String, Object> layer = new LinkedHashMap<>();
    DEFAULTS.forEach((name, value) -> {
      if (RANDOM.nextInt(8) == 0) {
        double factor = oneOf(-1.0, 0.0, 0.1, 0.5, 0.5, 1.0, 1.0, 2.0, 2.0, 3.0, 4.0, 10.0);
        if (value instanceof Double) {
          layer.put(name, (Double) value * factor);
        } else if (value instanceof Number) {
          layer.put(name, (long) (((Number) value).longValue() * factor));
        } else {
          layer.put(name, RANDOM.nextBoolean());
        }
      }
    });
    return layer;
  }

  static Map<String, Object> resolution(Map<String, Object> brokerLayer) {
    Map<String, String> settings = new HashMap<>();
    brokerLayer.forEach((name, value) -> settings.put("scalableTopic"
        + (name.equals("enabled") ? "AutoScaleEnabled" : Character.toUpperCase(name.charAt(0)) + name.substring(1)),
        value.toString()));
    ServiceConfiguration broker = new ServiceConfiguration();
    FieldParser.update(settings, broker);
    Map<String, Object> namespace = layer();
    Map<String, Object> topic = layer();
    Map<String, Object> result = object("broker", brokerLayer, "namespace", namespace, "topic", topic);
    try {
      result.put("effective", fields(AutoScaleConfig.resolve(broker, override(namespace), override(topic))));
    } catch (IllegalArgumentException refusal) {
      result.put("violation", refusal.getMessage());
    }
    return result;
  }

  static List<SegmentInfo> inHashOrder(SegmentLayout layout) {
    return layout.getActiveSegments().values().stream()
        .sorted(Comparator.comparingInt(segment -> segment.hashRange().start())).toList();
  }

  /** A random history. Some go on until the first segment covers a single hash value. */
  static SegmentLayout layout(int maxBuckets) {
    SegmentLayout layout = SegmentLayout.fromMetadata(
        ScalableTopicController.createInitialMetadata(1 + RANDOM.nextInt(6), oneOf(1, 4, 4, 16), maxBuckets, Map.of()));
    for (int steps = RANDOM.nextInt(10); steps > 0; steps--) {
      List<SegmentInfo> active = inHashOrder(layout);
      int at = RANDOM.nextInt(active.size());
      long id = active.get(at).segmentId();
      int buckets = 1 + RANDOM.nextInt(maxBuckets);
      if (at > 0 && RANDOM.nextBoolean()) {
        layout = layout.mergeSegments(active.get(at - 1).segmentId(), id, 0, maxBuckets);
      } else if (RANDOM.nextBoolean() || buckets == active.get(at).bucketCount()) {
        layout = layout.splitSegment(id, 0);
      } else {
        layout = layout.rebucketSegment(id, IntStream.range(1, buckets).boxed().toList(), 0);
      }
    }
    for (boolean narrow = RANDOM.nextInt(12) == 0; narrow && inHashOrder(layout).get(0).hashRange().size() > 1;) {
      layout = layout.splitSegment(inHashOrder(layout).get(0).segmentId(), 0);
    }
    return layout;
  }

  /** Rates are never equal between segments but for messages in: Pulsar leaves other ties to hash-map order. */
  static SegmentLoadStats load(double scale) {
    double messagesIn = RANDOM.nextInt(6) == 0 ? oneOf(0.0, 500.0, 1000.0) : RANDOM.nextDouble(1e3 * scale);
    return new SegmentLoadStats(messagesIn, RANDOM.nextDouble(5e6 * scale), RANDOM.nextDouble(5e3 * scale),
        RANDOM.nextDouble(25e6 * scale));
  }

  static Long elapsed() {
    return oneOf(null, null, 0L, 59_999L, 60_000L, 299_999L, 300_000L, 900_000L, 900_000L);
  }

  static long then(Long elapsed) {
    return elapsed == null ? Long.MIN_VALUE : NOW - elapsed;
  }

  static Map<String, Object> snapshot() {
    int maxBuckets = oneOf(1, 2, 4, 6, 16, 64);
    SegmentLayout layout = layout(maxBuckets);
    int count = layout.getActiveSegments().size();
    AutoScaleConfig policy = AutoScaleConfig.resolve(new ServiceConfiguration(), null, override(object(
        "enabled", RANDOM.nextInt(50) > 0, "maxSegments", Math.max(3, oneOf(3, count, count + 1, 64)),
        "minSegments", oneOf(1, 1, 2, 3), "maxDagDepth", oneOf(0, 1, 2, 10, 10),
        "rebucketCooldownSeconds", oneOf(0, 60, 300),
        "splitVsRebucketMinMsgRateInThreshold", oneOf(0, 500, 1000, 1e5))))
        .toBuilder().maxEntryBucketsPerSegment(maxBuckets).build();

    double scale = oneOf(0.5, 0.9, 1.1, 3.0, 11.0);
    Map<Long, SegmentLoadSample> loads = new HashMap<>();
    List<Object> segments = new ArrayList<>();
    for (SegmentInfo segment : inHashOrder(layout)) {
      Map<String, Object> entry = object("id", segment.segmentId(), "start", segment.hashRange().start(),
          "end", segment.hashRange().end(), "mergeDepth", layout.mergeDepth(segment.segmentId()),
          "entryBuckets", segment.bucketCount());
      if (RANDOM.nextInt(10) > 0) {
        SegmentLoadStats load = load(segment.hashRange().size() == 1 ? scale * oneOf(1, 20) : scale);
        long age = oneOf(299_999L, 300_000L, 900_000L, 900_000L);
        loads.put(segment.segmentId(), new SegmentLoadSample(load, NOW - age));
        entry.put("load", object("msgRateIn", load.msgRateIn(), "bytesRateIn", load.byteRateIn(),
            "msgRateOut", load.msgRateOut(), "bytesRateOut", load.byteRateOut(), "ageMs", age));
      }
      segments.add(entry);
    }
    int buckets = inHashOrder(layout).stream().mapToInt(SegmentInfo::bucketCount).sum();
    int consumers = oneOf(0, count, count + 1, buckets - 1, buckets, buckets + 1, RANDOM.nextInt(100));
    boolean share = RANDOM.nextInt(3) > 0;
    Long sinceSplit = elapsed();
    Long sinceMerge = elapsed();
    Long sinceRebucket = elapsed();
    AutoScaleDecision decision = AutoScalePolicyEvaluator.decide(layout, loads, Map.of("group", consumers),
        share ? Set.of("group") : Set.of(), policy, NOW, then(sinceSplit), then(sinceMerge), then(sinceRebucket));
    return object("rules", "pulsar-5.0", "policy", fields(policy), "maxEntryBuckets", maxBuckets, "segments", segments,
        "consumers", consumers, "consumersShareBuckets", share, "msSinceSplit", sinceSplit, "msSinceMerge", sinceMerge,
        "msSinceRebucket", sinceRebucket, "decision", describe(decision, layout));
  }

  static Map<String, Object> describe(AutoScaleDecision decision, SegmentLayout layout) {
    if (decision instanceof AutoScaleDecision.Split split) {
      return answer("split", layout, List.of(split.segmentId()), split.reason());
    }
    if (decision instanceof AutoScaleDecision.Merge merge) {
      return answer("merge", layout, List.of(merge.segmentId1(), merge.segmentId2()), merge.reason());
    }
    if (decision instanceof AutoScaleDecision.Rebucket rebucket) {
      Map<String, Object> answer = answer("rebucket", layout, rebucket.segmentIds(), rebucket.reason());
      answer.put("entryBuckets", rebucket.newBucketCount());
      return answer;
    }
    String reason = decision instanceof AutoScaleDecision.Blocked blocked ? blocked.reason() : null;
    return answer("none", layout, List.of(), reason);
  }

  static Map<String, Object> answer(String action, SegmentLayout layout, List<Long> ids, String reason) {
    return object("action", action, "reason", reason,
        "segments", inHashOrder(layout).stream().map(SegmentInfo::segmentId).filter(ids::contains).toList());
  }
}
